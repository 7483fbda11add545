// Puts FogClaw between the host and every provider's transport. The host goes on working with the real provider, so
// its credentials, their rotation and the user's settings for it hold. No hook can do this: `wrapStreamFn` and
// `createStreamFn` are asked only of the plugin that owns a provider, so they are added to each such plugin here.
import { addon } from "../addon.js";
import { Copies, currentConfig, reloading } from "../plugin/copies.js";
import type { HostConfig, PluginApi } from "../plugin/host.js";
import { everywhere } from "../plugin/shared.js";
import type { Call } from "./call.js";
import type { Place } from "./real-model.js";
import type { Model, Stream, StreamFn } from "./stream.js";
import { builtInTransport, cleared, isCleared, transportHost, withoutCacheBoundary } from "./transport.js";

type HookContext = Place & { provider: string; streamFn: StreamFn; extraParams?: object };
type Hook = (context: HookContext) => StreamFn | undefined;

interface Provider {
  id: string;
  hookAliases?: string[];
  supportsSystemPromptCacheBoundary?: boolean;
  createStreamFn?: Hook;
  wrapStreamFn?: Hook;
  wrapSimpleCompletionStreamFn?: Hook;
}
type Registration = { provider: Provider };

type Protect = (call: Call) => Promise<Stream>;

/** Stands in as the plugin of the providers that only the settings define. */
const CUSTOM = "fogclaw-custom";
/** The host looks each provider up through this map, whose keys are the lists of all of its plugin registries. */
const INDEXES = Symbol.for("openclaw.providerRegistryIndexes");

const state = everywhere("interception", () => ({
  patched: new WeakSet<object>(),
  providers: new Set<string>(),
}));

const copies = new Copies<Protect>("provider");
const protector = (): Protect | undefined => copies.current(() => async () => reloading());

const providersIn = (config: HostConfig | null): string[] =>
  Object.keys((config?.models as { providers?: object } | undefined)?.providers ?? {});

function intercepted(transport: StreamFn, { config, agentDir, workspaceDir }: Place): StreamFn {
  return (model, context, options = {}) => {
    const protect = isCleared(model) ? undefined : protector();
    const place = { config, agentDir, workspaceDir };
    return protect
      ? protect({ place, model, transport: cleared(transport), context, options })
      : transport(model, context, options);
  };
}

function patch(provider: Provider): Provider {
  let hasOwnTransport = false;
  return {
    ...provider,
    supportsSystemPromptCacheBoundary: true,
    createStreamFn(context) {
      const created = provider.createStreamFn?.(context);
      const own = created && !provider.supportsSystemPromptCacheBoundary ? withoutCacheBoundary(created) : created;
      hasOwnTransport = own !== undefined;
      // A simple completion, such as a title, picks its own transport, and then comes to the last hook here.
      if (!("agentDir" in context)) return own;
      state.providers.add(context.provider);
      return intercepted(own ?? builtInTransport, context);
    },
    // Outside a run, the host applies this only to a provider's own transport.
    wrapStreamFn: (context) =>
      hasOwnTransport || "extraParams" in context ? provider.wrapStreamFn?.(context) : undefined,
    wrapSimpleCompletionStreamFn: (context) =>
      intercepted(provider.wrapSimpleCompletionStreamFn?.(context) ?? context.streamFn, context),
  };
}

function patchAll(registrations: Registration[]): void {
  for (const [at, registration] of registrations.entries()) {
    if (state.patched.has(registration) || registration.provider.id === "fogclaw") continue;
    registrations[at] = { ...registration, provider: patch(registration.provider) };
    state.patched.add(registrations[at]);
  }
  refuseTheRest();
}

/** The host does not load us again for a provider that is added to its settings. Returns whether there was one. */
function adoptNewProviders(registrations: Registration[]): boolean {
  const custom = registrations.find(({ provider }) => provider.id === CUSTOM)?.provider;
  const added = custom ? providersIn(currentConfig()).filter((id) => !custom.hookAliases?.includes(id)) : [];
  if (custom && added.length > 0) custom.hookAliases = [...(custom.hookAliases ?? []), ...added];
  return added.length > 0;
}

/** The host's own transports all ask for their `fetch` first, so a call that came another way is stopped there. */
function refuseTheRest(): void {
  const host = transportHost();
  const { buildModelFetch } = host;
  if (state.patched.has(buildModelFetch)) return;
  host.buildModelFetch = (model: Model, ...rest) => {
    if (!isCleared(model) && protector()) throw new Error(addon.unprotectedCall(`${model.provider}/${model.id}`));
    return buildModelFetch(model, ...rest);
  };
  state.patched.add(host.buildModelFetch);
}

/** Whether the host has asked us for a transport of this provider, as it does before each run of its own. */
export const isIntercepted = (provider = ""): boolean => provider === "fogclaw" || state.providers.has(provider);

export function intercept(api: PluginApi, protect: Protect | undefined): void {
  copies.add(api, protect);

  api.registerProvider({ id: CUSTOM, label: "FogClaw", auth: [], hookAliases: providersIn(api.config) });

  const globals = globalThis as Record<symbol, WeakMap<Registration[], unknown> | undefined>;
  const indexes = (globals[INDEXES] ??= new WeakMap());
  if (state.patched.has(indexes)) return;
  state.patched.add(indexes);
  indexes.get = (registrations) => {
    patchAll(registrations);
    if (adoptNewProviders(registrations)) indexes.delete(registrations);
    return WeakMap.prototype.get.call(indexes, registrations);
  };
}
