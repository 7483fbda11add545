// The trusted tool policy, the one gate that every tool call passes, under `agent exec` too.
import type { Engine, Question } from "../addon.js";
import { hostModels } from "../provider/models.js";
import { messageOf, type PluginApi, type ToolContext, type ToolDecision, type ToolEvent } from "./host.js";
import { noteTrace } from "./runs.js";
import { fieldsOf } from "./strings.js";
import { describeCall } from "./tool-call.js";

const CALLS_A_MODEL = new Set(["view_image", "image", "pdf"]);

export function registerToolPolicy(api: PluginApi, engine: () => Engine): void {
  const decide = async (asked: Engine, event: ToolEvent, context: ToolContext): Promise<ToolDecision> => {
    const { fields, rebuild } = fieldsOf(event.params);
    const place = { config: api.config, agentDir: api.runtime.agent.resolveAgentDir(api.config, context.agentId) };
    const call = { ...(await describeCall(api, event, context)), fields };
    const { refusal, question, changes, overrides } = await asked.checkToolCall(call, hostModels(place));
    if (refusal) return { block: true, blockReason: refusal };
    if (CALLS_A_MODEL.has(call.tool)) await noteTrace(context.sessionKey, true);
    return {
      params: changes.length > 0 || overrides ? { ...rebuild(changes), ...JSON.parse(overrides ?? "{}") } : undefined,
      requireApproval: question && approvalOf(asked, question),
    };
  };

  api.registerTrustedToolPolicy({
    id: "fogclaw",
    description: "Puts real values back where they may go, and guards destructive calls",
    async evaluate(event, context) {
      try {
        return await decide(engine(), event, context);
      } catch (error) {
        return { block: true, blockReason: messageOf(error) };
      }
    },
  });
}

function approvalOf(engine: Engine, { id, text }: Question): ToolDecision["requireApproval"] {
  return {
    pluginId: "fogclaw",
    title: "FogClaw: allow this?",
    description: text,
    severity: "warning",
    allowedDecisions: ["allow-once", "deny"],
    onResolution(decision) {
      const refused = decision === "deny" ? "no" : "none";
      return engine.recordAnswer(id, decision.startsWith("allow") ? "yes" : refused);
    },
  };
}
