// The provider behind references of the form `fogclaw/<provider>/<model>`. The host treats such a model as one of its
// own runtime, with no way of its own to reach the real provider: no other program runs it, and `pdf` uploads nothing.
import { addon, json } from "../addon.js";
import { scopedRegistry, type PluginApi } from "../plugin/host.js";
import { nameOf, type Call } from "./call.js";
import {
  asReal,
  forgetModel,
  preparedModel,
  realModel,
  streamOf,
  type Place,
  type RealModel,
  type Tuning,
} from "./real-model.js";
import { followReloads } from "./reloads.js";
import { asHostStream, relabelled } from "./reply.js";
import { withRealNames } from "./request.js";
import type { Model, Stream, StreamFn } from "./stream.js";
import { thinkingProfile } from "./thinking.js";

type HookContext = Tuning & { modelId: string };
type Registry = { sourceSnapshot?: { models?: Model[] } };

/** Carries a run's tuning from our `wrapStreamFn`, through the host's wrappers, to the call. */
const TUNING: unique symbol = Symbol.for("fogclaw.tuning");

/** The real provider answers these for its own models. */
const DELEGATED = [
  "classifyFailoverReason",
  "inspectToolSchemas",
  "isCacheTtlEligible",
  "isModernModelRef",
  "matchesContextOverflowError",
  "normalizeToolSchemas",
  "resolveFastModeSupport",
  "resolvePromptOverlay",
  "resolveReasoningOutputMode",
  "resolveSystemPromptContribution",
  "sanitizeReplayHistory",
  "transformSystemPrompt",
  "validateReplayTurns",
];

function delegate(hook: string): (context: HookContext) => unknown {
  return (context) => {
    const real = preparedModel(context.modelId);
    return real?.hooks[hook]?.(asReal(real, context));
  };
}

/**
 * The host wants a credential for every provider. Ours is only a marker: the real model's own is what is sent.
 * It cannot be set on loading, because the host's commands fail if that changes the environment.
 */
function offerCredential(): void {
  process.env.FOGCLAW_PROVIDER_MARKER ??= "no-key-needed";
}

/** Without the model's symbols, which would tie the copy to the real provider, round this one. */
function wrappedCopy({ model }: RealModel, id: string): Model {
  return { ...(Object.fromEntries(Object.entries(model)) as Model), provider: "fogclaw", id };
}

/**
 * For a model that is not in its registry, the host starts a process on every turn, which doubles a short turn's time.
 * So the model is added to the list from which it copies the registry, until its configuration changes.
 */
function enlist(model: Model, registry: Registry | undefined): void {
  const listed = registry?.sourceSnapshot?.models;
  if (!Array.isArray(listed) || !Object.isExtensible(listed)) return;
  if (!listed.some(({ provider, id }) => provider === model.provider && id === model.id))
    listed.push(JSON.parse(json(model)));
}

/** After a failed call, the next one looks the credential up afresh. */
async function* forgettingOnError(stream: Stream, reference: string, place: Place): Stream {
  for await (const event of stream) {
    if (event.error) forgetModel(reference, place);
    yield event;
  }
}

/** Whether this run has the provider's plugin. */
async function isLoaded(id: string): Promise<boolean> {
  const providers = (await scopedRegistry())?.providers ?? [];
  return providers.some(({ provider }) => provider.id === id || provider.hookAliases?.includes(id));
}

export function registerPrefix(api: PluginApi, protect?: (call: Call) => Promise<Stream>): void {
  api.on("gateway_start", offerCredential);
  followReloads(api);
  // On the real model, a run gets the user's tool policy for that provider, and its credentials in rotation.
  api.on("before_model_resolve", async (_, { modelProviderId, modelId = "", agentId }) => {
    const real = modelProviderId === "fogclaw" && addon.inOwnRuntime(json(api.config), agentId, modelId);
    return real && (await isLoaded(real.provider))
      ? { providerOverride: real.provider, modelOverride: real.id }
      : undefined;
  });
  api.registerProvider({
    ...Object.fromEntries(DELEGATED.map((hook) => [hook, delegate(hook)])),
    id: "fogclaw",
    label: "FogClaw",
    auth: [],
    supportsSystemPromptCacheBoundary: true,

    async prepareDynamicModel(context: HookContext & { modelRegistry?: Registry }): Promise<Model> {
      offerCredential();
      const real = await realModel(context.modelId, { ...context, config: context.config ?? api.config });
      enlist(wrappedCopy(real, context.modelId), context.modelRegistry);
      return wrappedCopy(real, context.modelId);
    },

    preferRuntimeResolvedModel: ({ modelId }: HookContext) => !preparedModel(modelId),

    normalizeResolvedModel({ modelId }: HookContext): Model | undefined {
      const real = preparedModel(modelId);
      return real && wrappedCopy(real, modelId);
    },

    resolveThinkingProfile: ({ modelId }: HookContext) => thinkingProfile(modelId),

    buildReplayPolicy: ({ modelId }: HookContext) => preparedModel(modelId)?.plan.transcript.policy,

    prepareExtraParams: ({ modelId, extraParams, thinkingLevel }: HookContext) =>
      preparedModel(modelId)?.plan.transport.resolveExtraParams({ extraParamsOverride: extraParams, thinkingLevel }),

    wrapStreamFn({ streamFn, ...tuning }: HookContext & { streamFn: StreamFn }): StreamFn {
      return (model, context, options) => streamFn(model, context, { ...options, [TUNING]: tuning });
    },

    createStreamFn({ config = api.config, agentDir, workspaceDir, modelId }: HookContext): StreamFn {
      const place: Place = { config, agentDir, workspaceDir };
      return (wrapped, context, options = {}) =>
        asHostStream(wrapped, options, async () => {
          const real = await realModel(modelId, place);
          const { model } = real;
          const transport = await streamOf(real, place, options[TUNING] as Tuning | undefined);
          const stream = protect
            ? await protect({ place, model, transport, context, options })
            : await transport(model, withRealNames(context), options);
          return relabelled(forgettingOnError(stream, modelId, place), { provider: "fogclaw", id: nameOf(model) });
        });
    },
  });
}
