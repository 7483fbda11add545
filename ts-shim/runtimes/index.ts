// Puts FogClaw before the other programs to which the host hands a run. No hook is asked before all of them start, and
// no setting names Claude Code's command, so the steps are added to what their plugins register.
import { hostInternal, messageOf, type PluginApi } from "../plugin/host.js";
import { everywhere } from "../plugin/shared.js";
import { acpBackends, guardAcp } from "./acp.js";
import { guardBackend, type CliBackend } from "./cli-backend.js";
import { releaseCodex } from "./codex.js";
import { guardEmbedder, type Embedder } from "./embedder.js";
import { gates, type Gate } from "./gate.js";
import { guardHarness, type Harness } from "./harness.js";
import { guardListener, type Listener } from "./recordings.js";

interface Registry {
  cliBackends: { backend: CliBackend }[];
  agentHarnesses: { harness: Harness }[];
  embeddingProviders: { provider: Embedder }[];
  mediaUnderstandingProviders: { provider: Listener }[];
}
type Registering = { registry: Registry } | undefined;

const guarded = everywhere("guarded-runtimes", () => new WeakSet<object>());

function once<Target extends object>(target: Target, guard: (target: Target) => void): void {
  if (!guarded.has(target)) guard(target);
  guarded.add(target);
}

/** Guards the entries of a list, and those that a plugin which loads after us will add. */
function watch<Entry extends object>(list: Entry[], guard: (entry: Entry) => void): void {
  const guardAll = (entries: Entry[]): void => entries.forEach((entry) => once(entry, guard));
  guardAll(list);
  const push = (...added: Entry[]): number => (guardAll(added), Array.prototype.push.apply(list, added));
  Object.defineProperty(list, "push", { value: push, configurable: true });
}

function watchRegistry(registry: Registry): void {
  watch(registry.cliBackends, ({ backend }) => guardBackend(backend));
  watch(registry.agentHarnesses, ({ harness }) => guardHarness(harness));
  // A copy, since the host registers the same object again after a reload.
  watch(registry.embeddingProviders, (entry) => guardEmbedder((entry.provider = { ...entry.provider })));
  watch(registry.mediaUnderstandingProviders, (entry) => guardListener((entry.provider = { ...entry.provider })));
}

/** The host also makes registries that hold one plugin alone. It names each here before a plugin adds to it. */
function watchRegistries(state: { registrationContext: Registering }): void {
  let current: Registering;
  const set = (next: Registering): void => {
    current = next;
    if (next) once(next.registry, watchRegistry);
  };
  set(state.registrationContext);
  Object.defineProperty(state, "registrationContext", {
    get: () => current,
    set,
    configurable: true,
    enumerable: true,
  });
}

function watchAcp(): void {
  const backends = acpBackends();
  for (const backend of backends.values()) once(backend.runtime, () => guardAcp(backend));
  backends.set = (id, backend) => {
    once(backend.runtime, () => guardAcp(backend));
    return Map.prototype.set.call(backends, id, backend);
  };
}

/** Codex also searches the web and reads images, for which the host starts it without its harness. */
function pointEarly(api: PluginApi, gate: Gate | undefined): void {
  try {
    if (gate) gate.pointCodex();
    else releaseCodex();
  } catch (error) {
    api.logger.error(messageOf(error));
  }
}

/** No plugin registers this one. If the host has moved it, all else must still be protected. */
function guardBuiltInEmbedder(api: PluginApi): void {
  type Lookup = (id: string) => { adapter: Embedder };
  try {
    const builtIn = hostInternal<Lookup>("gateway-startup-plugin-config", "getCoreEmbeddingProvider");
    once(builtIn("openai-compatible").adapter, guardEmbedder);
  } catch (error) {
    api.logger.error(`${messageOf(error)} Until then, the embedder "openai-compatible" gets text as it is.`);
  }
}

/** `gate` is missing while FogClaw is switched off. */
export function registerRuntimes(api: PluginApi, gate?: Gate): void {
  gates.add(api, gate);
  watchAcp();
  const state = Reflect.get(globalThis, Symbol.for("openclaw.pluginRegistryState"));
  if (state) once(state, watchRegistries);
  guardBuiltInEmbedder(api);
  const plugins = api.config.plugins as { entries?: { codex?: { enabled?: boolean } } } | undefined;
  if (api.registrationMode === "full" && plugins?.entries?.codex?.enabled) pointEarly(api, gate);
}
