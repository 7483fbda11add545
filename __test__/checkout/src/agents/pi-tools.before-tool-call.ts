import { getGlobalHookRunner } from "../plugins/hook-runner-global.js";
import { normalizeToolName } from "./tool-policy.js";
import type { AnyAgentTool } from "./tools/common.js";

export type HookContext = {
  sessionKey?: string;
};
type Call = { toolName: string; params: unknown; toolCallId?: string; ctx?: HookContext };
type Outcome = { blocked: true; reason: string } | { blocked: false; params: unknown };

/** A symbol, so that it stays on a tool that is copied. */
export const HOOKED = Symbol("hooked");

export async function runBeforeToolCallHook(args: Call): Promise<Outcome> {
  const toolName = normalizeToolName(args.toolName);
  let { params } = args;
  for (const hook of getGlobalHookRunner()) {
    // The host goes on after a hook that throws.
    const answer = await Promise.resolve({ toolName, params })
      .then(hook)
      .catch(() => undefined);
    if (answer?.block) return { blocked: true, reason: answer.blockReason };
    params = answer?.params ?? params;
  }
  return { blocked: false, params };
}

export function wrapToolWithBeforeToolCallHook(tool: AnyAgentTool, ctx?: HookContext): AnyAgentTool {
  async function execute(toolCallId: string, params: unknown): Promise<unknown> {
    const outcome = await runBeforeToolCallHook({ toolName: tool.name, params, toolCallId, ctx });
    if (outcome.blocked) throw new Error(outcome.reason);
    return tool.execute(toolCallId, outcome.params);
  }
  return Object.assign({ ...tool, execute }, { [HOOKED]: true });
}
