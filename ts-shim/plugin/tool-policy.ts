// The trusted tool policy, the one gate that every tool call passes, under `agent exec` too.
import { plain, type Engine, type Step, type ToolCall } from "../addon.js";
import { askReviewer } from "../provider/complete.js";
import { messageOf, type PluginApi, type ToolContext, type ToolDecision, type ToolEvent } from "./host.js";
import { noteTrace } from "./runs.js";
import { Shared } from "./shared.js";
import { gather, mapStrings } from "./strings.js";
import { describeCall } from "./tool-call.js";

/** The host's limit. */
const DESCRIPTION_LENGTH = 512;
const CALLS_A_MODEL = new Set(["view_image", "image", "pdf"]);

/** By tool call id: why we asked. The host tells the model only that an approval failed. */
export const unanswered = new Shared<string>("unanswered");

interface Question {
  text: string;
  /** `decided` is false if nobody answered. */
  answer(approved: boolean, decided: boolean): void;
}

export function registerToolPolicy(api: PluginApi, engine: () => Engine): void {
  const decide = async (event: ToolEvent, context: ToolContext): Promise<ToolDecision> => {
    const call = await describeCall(api, event, context);
    const questions: Question[] = [];

    const access = await engine().accessQuestion(call);
    if (access) {
      const answer = (yes: boolean, decided: boolean): unknown =>
        decided && engine().answerAccess(call.run.session, access.ids, yes);
      questions.push({ text: access.question, answer });
    }

    const fields = gather((visit) => mapStrings(event.params, visit));
    const repaired = await engine().repair(call, fields.texts);
    if (repaired.refusal) return { block: true, blockReason: repaired.refusal };
    const written = fields.texts.map((text, at) => repaired.texts[at] ?? text);
    const { texts, approval, refusal } = await engine().release(call, fields.notes, written);
    if (refusal) return { block: true, blockReason: refusal };
    if (approval)
      questions.push({ text: approval.question, answer: (yes) => engine().answer(call.run.session, approval, yes) });
    const restored = fields.rebuild(texts);

    // First, because it can raise the session's level, which decides who may review the call.
    const confined = await engine().confine(call, plain(restored));
    if (confined.refusal) return { block: true, blockReason: confined.refusal };
    if (confined.question) questions.push({ text: confined.question, answer() {} });

    const step = await judge(api, engine(), call, plain(restored), context);
    if (step.next === "refuse") return { block: true, blockReason: step.message };
    if (step.next === "askOwner")
      questions.push({ text: step.question, answer: (yes) => engine().answerEscalation(call, step.ruling, yes) });

    if (CALLS_A_MODEL.has(call.tool)) await noteTrace(context.sessionKey, true);
    const changed = texts.some((text) => text !== null) || Object.keys(confined.overrides).length > 0;
    const params = changed ? { ...restored, ...confined.overrides } : undefined;
    return { params, requireApproval: questions.length > 0 ? approvalOf(questions, event) : undefined };
  };

  api.registerTrustedToolPolicy({
    id: "fogclaw",
    description: "Puts real values back where they may go, and guards destructive calls",
    evaluate: (event, context) =>
      decide(event, context).catch((error) => ({ block: true, blockReason: messageOf(error) })),
  });
}

async function judge(
  api: PluginApi,
  engine: Engine,
  call: ToolCall,
  params: unknown,
  { agentId }: ToolContext,
): Promise<Step> {
  // Set by the guardian that install.sh builds into a source checkout.
  if (Reflect.get(globalThis, Symbol.for("fogclaw.builtInGuardian")) === true) return { next: "run" };
  const step = await engine.judge(call, params, null);
  if (step.next !== "askReviewer") return step;
  const started = Date.now();
  const outcome = await askReviewer(step, {
    config: api.config,
    agentDir: api.runtime.agent.resolveAgentDir(api.config, agentId),
  });
  return engine.judge(call, params, { outcome, latencyMs: Date.now() - started });
}

/** The host takes one approval for a call, so it holds all of our questions. */
function approvalOf(questions: Question[], { toolCallId = "" }: ToolEvent): ToolDecision["requireApproval"] {
  const room = Math.floor(DESCRIPTION_LENGTH / questions.length) - 1;
  const description = questions
    .map(({ text }) => (text.length > room ? `${text.slice(0, room - 1)}…` : text))
    .join("\n");
  // A call behind tool search has an id such as `tool_search_code:<outer id>:<tool>:1`.
  const callId = toolCallId.match(/^tool_search_code:(.+):[^:]+:\d+$/)?.[1] ?? toolCallId;
  unanswered.set(callId, description);
  return {
    pluginId: "fogclaw",
    title: "FogClaw: allow this?",
    description,
    severity: "warning",
    allowedDecisions: ["allow-once", "deny"],
    onResolution(decision) {
      const approved = decision.startsWith("allow");
      if (approved) unanswered.delete(callId);
      for (const question of questions) question.answer(approved, approved || decision === "deny");
    },
  };
}
