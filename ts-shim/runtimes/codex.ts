// The arguments with which the host starts Codex, which it reads from the environment each time.
import { addon, json, type RuntimeProxy } from "../addon.js";
import { hostLibrary, type HostConfig, type PluginApi } from "../plugin/host.js";

/** Keeps the user's own arguments, also for a gateway that this one starts. */
const OWN_ARGS = "FOGCLAW_OWN_CODEX_ARGS";

const ownArgs = (): string => (process.env[OWN_ARGS] ??= process.env[addon.CODEX_ARGS] ?? "");

export function pointCodexAt(proxy: RuntimeProxy, api: PluginApi, config: HostConfig): void {
  type Processes = { splitCommandArgs(line: string, options: object): string[] };
  const own = hostLibrary<Processes>("./process-runtime.js").splitCommandArgs(ownArgs(), { allowUnclosedQuotes: true });
  const agents = hostLibrary<{ listAgentIds(config: object): string[] }>("./agent-scope-runtime.js");
  const folders = agents.listAgentIds(config).map((id) => api.runtime.agent.resolveAgentDir(config, id));
  process.env[addon.CODEX_ARGS] = proxy.codexArgs(json(config), own, folders);
  process.env.NO_PROXY = process.env.no_proxy = addon.noProxy();
}

export function releaseCodex(): void {
  if (process.env[OWN_ARGS] !== undefined) process.env[addon.CODEX_ARGS] = ownArgs();
}
