import { HOOKED, wrapToolWithBeforeToolCallHook } from "./pi-tools.before-tool-call.js";
import type { AnyAgentTool } from "./tools/common.js";

export function toToolDefinitions(tools: AnyAgentTool[]): AnyAgentTool[] {
  return tools.map((tool) => (HOOKED in tool ? tool : wrapToolWithBeforeToolCallHook(tool)));
}
