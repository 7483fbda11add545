import { readFileSync } from "node:fs";
import path from "node:path";
import { resolveStateDir } from "./paths.js";

export const resolveStorePath = (store: string | undefined, { agentId = "main" }): string =>
  store ?? path.join(resolveStateDir(), "agents", agentId, "sessions/sessions.json");

export const loadSessionStore = (file: string): Record<string, { sessionId: string }> =>
  JSON.parse(readFileSync(file, "utf8"));
