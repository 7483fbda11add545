import type { OpenClawConfig } from "../../../config/types.openclaw.js";
import { createOpenClawCodingTools } from "../../pi-tools.js";
import type { AnyAgentTool } from "../../tools/common.js";

type Attempt = {
  config: OpenClawConfig;
  prompt: string;
  runId: string;
  sessionId: string;
  senderIsOwner: boolean;
  workspaceDir: string;
};

export function startAttempt(params: Attempt, runAbortController = new AbortController()): AnyAgentTool[] {
  const effectiveWorkspace = params.workspaceDir;
  return createOpenClawCodingTools({
    config: params.config,
    workspaceDir: effectiveWorkspace,
    abortSignal: runAbortController.signal,
  });
}
