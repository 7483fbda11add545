import type { AnyAgentTool } from "./tools/common.js";

export function wrapToolWithAbortSignal(tool: AnyAgentTool, signal: AbortSignal): AnyAgentTool {
  return {
    ...tool,
    execute: (id, params) => (signal.aborted ? Promise.reject(signal.reason) : tool.execute(id, params)),
  };
}
