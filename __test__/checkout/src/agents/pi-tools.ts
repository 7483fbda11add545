import { writeFile } from "node:fs/promises";
import path from "node:path";
import type { OpenClawConfig } from "../config/types.openclaw.js";
import { resolveGatewayMessageChannel } from "../shared/chat-envelope.js";
import { wrapToolWithBeforeToolCallHook } from "./pi-tools.before-tool-call.js";
import type { AnyAgentTool } from "./tools/common.js";

export function createOpenClawCodingTools(options: {
  config?: OpenClawConfig;
  agentDir?: string;
  sessionKey?: string;
  messageProvider?: string;
  workspaceDir: string;
}): AnyAgentTool[] {
  const write = {
    name: "write",
    channel: resolveGatewayMessageChannel(options.messageProvider),
    execute: (_id: string, file: { path: string; content: string }) =>
      writeFile(path.join(options.workspaceDir, file.path), file.content),
  };
  const withHooks = [write].map((tool) =>
    wrapToolWithBeforeToolCallHook(tool, {
      sessionKey: options.sessionKey,
    }),
  );
  return withHooks;
}
