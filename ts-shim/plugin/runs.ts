// What the host said of each run, for the seams that are told less.
import { withoutNulls, type Run, type RuntimeProxy, type SessionNames } from "../addon.js";
import { sdk, type AgentContext, type PluginApi, type SessionEntry } from "./host.js";
import { Shared } from "./shared.js";

export interface KnownRun {
  run: Run;
  /** Whether replies show real values. */
  reveals: boolean;
  /** Set if another program carries it out. */
  proxy?: RuntimeProxy;
  inHarness?: boolean;
  cwd?: string;
}

/** In a system prompt, it shows `before_agent_run`, which is not told the program, that we have started that. */
export const PROXIED = "Your requests pass FogClaw's proxy.";

/** By run id, and the latest by session id and key. */
export const runs = new Shared<KnownRun>("runs");
/** By run id: why the run must not be tried again. */
export const failedRuns = new Shared<string>("failed-runs");
const traces = new Shared<{ key: string; inTool: boolean }>("traces");

/** `openclaw agent exec` fires no hook. Whoever started it has the machine, and so is the owner. */
export const headless: boolean = process.argv.some((word, at) => word === "agent" && process.argv[at + 1] === "exec");

export function describeRun(api: PluginApi, context: AgentContext, senderIsOwner: boolean): Run {
  const { agentId, sessionKey } = context;
  const entry: SessionEntry | undefined = sessionKey
    ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })
    : undefined;
  const forkedFrom = entry?.forkSource?.sessionKey ?? (entry?.forkedFromParent ? entry.parentSessionKey : undefined);
  const byPerson = (context.inputProvenance?.kind ?? "external_user") === "external_user";
  return withoutNulls({
    session: { id: context.sessionId, key: sessionKey, parentKey: entry?.spawnedBy ?? forkedFrom },
    chat: { channel: context.channel, id: context.chatId },
    senderIsOwner,
    direct: (entry?.chatType ?? "direct") === "direct" && !/:(group|channel):/.test(sessionKey ?? ""),
    relayed: !byPerson || !["user", "manual", undefined].includes(context.trigger),
    subagent: entry?.spawnedBy !== undefined,
    scheduled: context.trigger === "cron",
    sourceKey: context.inputProvenance?.sourceSessionKey,
  });
}

export function sessionOf(context: AgentContext): SessionNames {
  return runs.get(context.runId)?.run.session ?? withoutNulls({ id: context.sessionId, key: context.sessionKey });
}

export function workspaceOf(api: PluginApi, { runId, sessionId, agentId }: AgentContext): string {
  const known = runs.get(runId) ?? runs.get(sessionId);
  return known?.cwd ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, agentId);
}

async function activeTrace(): Promise<string> {
  type Diagnostics = { createDiagnosticTraceContextFromActiveScope(): { traceId: string } };
  return (await sdk<Diagnostics>("diagnostic-runtime")).createDiagnosticTraceContextFromActiveScope().traceId;
}

/** Ties the work that a message or a tool sets off, such as `/btw`, to its session. */
export async function noteTrace(key: string | undefined, inTool = false): Promise<void> {
  if (key) traces.set(await activeTrace(), { key, inTool });
}

/**
 * The session that a model call belongs to, as far as the host lets that be known. Background work, such as a
 * recap, can run in another session's trace, so the trace counts only for a call that is `awaited` in it.
 */
export async function sessionOfCall(
  options: { sessionId?: string; requestId?: string },
  awaited: boolean,
): Promise<SessionNames> {
  if (options.sessionId) return runs.get(options.sessionId)?.run.session ?? { id: options.sessionId };
  // A compaction's request id starts with the id of its run, or else of its session.
  const compacted = options.requestId?.match(/^(.+):compaction:/)?.[1];
  if (compacted) return runs.get(compacted)?.run.session ?? { id: compacted };
  const traced = traces.get(await activeTrace());
  if (!traced || !(awaited || traced.inTool)) return {};
  return runs.get(traced.key)?.run.session ?? { key: traced.key };
}
