// Tells the addon when a session ends, and which sessions the host still has.
import { AsyncResource } from "node:async_hooks";
import { withoutNulls, type Ending, type Engine } from "../addon.js";
import { messageOf, sdk, type PluginApi } from "./host.js";
import { Shared } from "./shared.js";

const ENDINGS: Record<string, Ending> = {
  new: "reset",
  reset: "reset",
  idle: "reset",
  daily: "reset",
  deleted: "deleted",
};
const HOUR_MS = 3_600_000;

const lastSweep = new Shared<number>("sweeps");

/** The keys and ids of every agent's sessions, archived ones too. */
async function namesInHost({ config }: PluginApi): Promise<string[]> {
  type Sessions = {
    resolveStorePath(store: unknown, agent: { agentId: string }): string;
    listSessionEntries(scope: object): { sessionKey: string; entry: { sessionId?: string } }[];
  };
  const sessions = await sdk<Sessions>("session-store-runtime");
  const agents = await sdk<{ listAgentIds(config: unknown): string[] }>("agent-scope-runtime");
  return agents.listAgentIds(config).flatMap((agentId) => {
    const storePath = sessions.resolveStorePath((config.session as { store?: string } | undefined)?.store, { agentId });
    const entries = sessions.listSessionEntries({ agentId, storePath, readOnly: true });
    return entries.flatMap(({ sessionKey, entry }) => [sessionKey, entry.sessionId ?? sessionKey]);
  });
}

export function registerRetention(api: PluginApi, engine: () => Engine): void {
  api.on("session_end", ({ sessionId, sessionKey, reason = "" }) => {
    const ending = ENDINGS[reason];
    return ending && engine().endSession(withoutNulls({ id: sessionId, key: sessionKey }), ending);
  });

  const sweep = async (): Promise<void> => {
    if (Date.now() - (lastSweep.get("at") ?? 0) < HOUR_MS / 2) return;
    lastSweep.set("at", Date.now());
    try {
      await engine().expire(AsyncResource.bind(() => namesInHost(api)));
    } catch (error) {
      api.logger.warn(`FogClaw could not remove the values of old sessions. ${messageOf(error)}`);
    }
  };
  let timer: NodeJS.Timeout | undefined;
  api.on("gateway_start", () => {
    timer ??= setInterval(sweep, HOUR_MS).unref();
    void sweep();
  });
  api.on("gateway_stop", () => clearInterval(timer));
  // For those who run no gateway.
  api.on("agent_end", sweep);
}
