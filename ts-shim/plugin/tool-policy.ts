// The trusted tool policy, the one gate that every tool call passes, under `agent exec` too.
import { setTimeout as sleep } from "node:timers/promises";
import type { Answer, Engine, Question } from "../addon.js";
import { hostModels } from "../provider/models.js";
import { messageOf, type PluginApi, type ToolContext, type ToolDecision, type ToolEvent } from "./host.js";
import { noteTrace, runs } from "./runs.js";
import { Shared } from "./shared.js";
import { fieldsOf } from "./strings.js";
import { describeCall } from "./tool-call.js";

const CALLS_A_MODEL = new Set(["view_image", "image", "pdf"]);
const ANSWERS: Record<string, Answer> = { "allow-once": "yes", "allow-always": "always", deny: "no" };
/** Past the time for which the host waits for an answer. */
const PATIENCE_MS = 150_000;

/** By run: settles once its calls so far are decided. One answer may cover the calls that were made beside it. */
const turns = new Shared<Promise<unknown>>("turns");

export function registerToolPolicy(api: PluginApi, engine: () => Engine): void {
  const decide = async (
    asked: Engine,
    event: ToolEvent,
    context: ToolContext,
    done: () => void,
  ): Promise<ToolDecision> => {
    const { fields, rebuild } = fieldsOf(event.params);
    const place = { config: api.config, agentDir: api.runtime.agent.resolveAgentDir(api.config, context.agentId) };
    const known = runs.get(context.runId);
    const treatment = known?.proxy?.treatment(event.toolCallId ?? "", event.toolName, known.inHarness === true);
    if (treatment === "pass") return {};
    const call = { ...(await describeCall(api, event, context)), fields: treatment === "guard" ? [] : fields };
    const { refusal, question, changes, overrides } = await asked.checkToolCall(call, hostModels(place));
    if (refusal) return { block: true, blockReason: refusal };
    if (CALLS_A_MODEL.has(call.tool)) await noteTrace(context.sessionKey, true);
    return {
      params: changes.length > 0 || overrides ? { ...rebuild(changes), ...JSON.parse(overrides ?? "{}") } : undefined,
      requireApproval: question && approvalOf(asked, question, done),
    };
  };

  api.registerTrustedToolPolicy({
    id: "fogclaw",
    description: "Puts real values back where they may go, and guards destructive calls",
    async evaluate(event, context) {
      const earlier = turns.get(context.runId);
      let done = (): void => {};
      turns.set(context.runId, new Promise<void>((resolve) => (done = resolve)));
      await earlier;
      try {
        const decision = await decide(engine(), event, context, done);
        if (decision.requireApproval) void sleep(PATIENCE_MS, undefined, { ref: false }).then(done);
        else done();
        return decision;
      } catch (error) {
        done();
        return { block: true, blockReason: messageOf(error) };
      }
    },
  });
}

function approvalOf(
  engine: Engine,
  { id, text, canStand }: Question,
  done: () => void,
): ToolDecision["requireApproval"] {
  return {
    pluginId: "fogclaw",
    title: "FogClaw: allow this?",
    description: text,
    severity: "warning",
    allowedDecisions: ["allow-once", ...(canStand ? ["allow-always"] : []), "deny"],
    onResolution: (decision) => engine.recordAnswer(id, ANSWERS[decision] ?? "none").finally(done),
  };
}
