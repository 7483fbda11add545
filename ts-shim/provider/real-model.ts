// A model that we pick and the host did not: the local one, the reviewer, or the one behind `fogclaw/<reference>`.
import { sdk, type HostConfig } from "../plugin/host.js";
import { Shared } from "../plugin/shared.js";
import { release } from "./lease.js";
import type { Model, StreamFn } from "./stream.js";
import { builtInTransport, cleared, transportHost } from "./transport.js";

export interface Place {
  config?: HostConfig;
  agentDir?: string;
  workspaceDir?: string;
}

/** What the host tells a provider's `wrapStreamFn` of a run. */
export interface Tuning extends Place {
  agentId?: string;
  thinkingLevel?: string;
  extraParams?: Record<string, unknown>;
}

type Hook = (context: object) => unknown;

interface RuntimePlan {
  providerRuntimeHandle?: { plugin?: Record<string, Hook | undefined> };
  transcript: { policy: object };
  transport: { resolveExtraParams(overrides: object): Record<string, unknown> };
}

export interface RealModel {
  model: Model;
  apiKey?: string;
  agentId?: string;
  /** How long the credential can be trusted. */
  lifeMs: number;
  plan: RuntimePlan;
  /** The hooks of the real model's provider. */
  hooks: Record<string, Hook | undefined>;
}

interface Completions {
  prepareSimpleCompletionModelForAgent(
    params: object,
  ): Promise<{ error: string } | { model: Model; auth: { apiKey?: string; mode: string } }>;
}

/** Preparing is slow, so one is reused while its credential can be trusted. */
const KEY_LIFE_MS = 300_000;
const TOKEN_LIFE_MS = 30_000;
const prepared = new Shared<{ real: RealModel; config: string; until: number }>("prepared-models");
const latest = new Shared<RealModel>("latest-models");

export async function realModel(reference: string, place: Place): Promise<RealModel> {
  const [key, config] = [`${place.agentDir} ${reference}`, JSON.stringify(place.config)];
  const cached = prepared.get(key);
  if (cached && cached.config === config && cached.until > Date.now()) return cached.real;
  const real = await prepare(reference, place);
  const replaced = prepared.get(key);
  if (replaced) void release(replaced.real.model);
  prepared.set(key, { real, config, until: Date.now() + real.lifeMs });
  latest.set(reference, real);
  return real;
}

/** The caller must `release` the model. */
export async function prepare(reference: string, { config, agentDir, workspaceDir }: Place): Promise<RealModel> {
  if (reference.startsWith("fogclaw/")) throw new Error(`fogclaw/${reference} wraps FogClaw in itself`);

  type Agents = { listAgentIds(cfg: unknown): string[]; resolveAgentDir(cfg: unknown, id: string): string };
  const agents = await sdk<Agents>("agent-scope-runtime");
  const ids = agents.listAgentIds(config);
  const agentId = ids.find((id) => agents.resolveAgentDir(config, id) === agentDir) ?? ids[0];
  const found = await (
    await sdk<Completions>("simple-completion-runtime")
  ).prepareSimpleCompletionModelForAgent({
    cfg: config,
    agentId,
    modelRef: reference,
    allowBundledStaticCatalogFallback: true,
    allowMissingApiKeyModes: ["aws-sdk"],
  });
  if ("error" in found) throw new Error(found.error);

  const { model, auth } = found;
  // A run sees only the plugins of its own provider, which is us. The prepared model brings the real one along.
  const handle = model[Symbol.for("openclaw.modelProviderRuntimePluginHandle")] as object | undefined;
  const harness = await sdk<{ buildAgentRuntimePlan(params: object): RuntimePlan }>("agent-harness-runtime");
  const plan = harness.buildAgentRuntimePlan({
    config,
    agentId,
    agentDir,
    workspaceDir,
    model,
    provider: model.provider,
    modelId: model.id,
    providerRuntimeHandle: handle && { ...handle, modelId: model.id, workspaceDir, prepared: true },
  });
  const lifeMs = auth.mode === "api-key" ? KEY_LIFE_MS : TOKEN_LIFE_MS;
  return { model, apiKey: auth.apiKey, agentId, lifeMs, plan, hooks: plan.providerRuntimeHandle?.plugin ?? {} };
}

/** For the host's synchronous hooks, which run after it has had the model prepared. */
export function preparedModel(reference: string): RealModel | undefined {
  return latest.get(reference);
}

/** After a failed call, the next one looks the credential up afresh. */
export function forgetModel(reference: string, { agentDir }: Place): void {
  const cached = prepared.get(`${agentDir} ${reference}`);
  if (cached) cached.until = 0;
}

/** Lets the host retire the plugins that it has reloaded. */
export async function releaseModels(): Promise<void> {
  latest.takeAll();
  await Promise.all(prepared.takeAll().map(({ real }) => release(real.model)));
}

/** A hook's context, as the real provider expects it. */
export function asReal<Context extends object>({ model }: RealModel, context: Context): Context {
  return { ...context, provider: model.provider, modelId: model.id, model };
}

/** The model's transport, with its own credential. */
export function transportOf(real: RealModel, place: Place): StreamFn {
  const own = real.hooks.createStreamFn?.(asReal(real, { agentDir: undefined, ...place })) as StreamFn | undefined;
  const apiKey = real.apiKey && transportHost().resolveSecretSentinel(real.apiKey);
  return cleared((model, context, options) => (own ?? builtInTransport)(model, context, { ...options, apiKey }));
}

/** Calls the real model with its own credential, through its provider's own wrappers. */
export async function streamOf(real: RealModel, place: Place, tuning: Tuning | undefined): Promise<StreamFn> {
  let streamFn = transportOf(real, place);
  const wrap = tuning ? real.hooks.wrapStreamFn : real.hooks.wrapSimpleCompletionStreamFn;
  streamFn = (wrap?.(asReal(real, { ...place, ...tuning, streamFn })) as StreamFn | undefined) ?? streamFn;
  if (tuning) {
    // The host applies this one too, but by the model's name, which our prefix hides from it.
    type Wrappers = { createOpenRouterSystemCacheWrapper(inner: StreamFn, params: unknown): StreamFn };
    streamFn = (await sdk<Wrappers>("provider-stream")).createOpenRouterSystemCacheWrapper(
      streamFn,
      tuning.extraParams,
    );
  }
  return cleared((model, context, options) => streamFn(model, context, { ...options, apiKey: real.apiKey }));
}
