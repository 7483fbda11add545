import type { OpenClawConfig } from "../../config/types.openclaw.js";
import { normalizeMainKey } from "../../sessions/session-key-utils.js";

type Inbound = { cfg: OpenClawConfig; ctx: { Body: string }; command: { senderIsOwner: boolean }; sessionId: string };

export function queueReply(params: Inbound): { key: string; sessionId: string; prompt: string } {
  const rawBodyTrimmed = params.ctx.Body.trim();
  const sessionIdFinal = params.sessionId;
  return { key: normalizeMainKey(), sessionId: sessionIdFinal, prompt: rawBodyTrimmed };
}
