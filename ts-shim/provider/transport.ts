// The stream function that the host would use for a model, had we not stepped in.
import { AsyncLocalStorage } from "node:async_hooks";
import { hostLibrary } from "../plugin/host.js";
import { everywhere } from "../plugin/shared.js";
import type { Context, Llm, Model, StreamFn } from "./stream.js";

interface Transports {
  createTransportAwareStreamFnForModel(model: Model): StreamFn | undefined;
  createBoundaryAwareStreamFnForModel(model: Model): StreamFn | undefined;
}

/** What the host lends to its transports. */
export interface TransportHost {
  buildModelFetch(model: Model, ...rest: unknown[]): unknown;
  resolveSecretSentinel(value: string): string;
  plugin: { createAnthropicVertexStream(model: Model): StreamFn };
}

export const transportHost = (): TransportHost =>
  hostLibrary<{ getAiTransportHost(): TransportHost }>("@openclaw/ai").getAiTransportHost();

const clearance = everywhere("clearance", () => new AsyncLocalStorage<string>());

/** Marks each call of `streamFn` as one whose text the engine has passed. */
export function cleared(streamFn: StreamFn): StreamFn {
  return (model, context, options) => clearance.run(model.provider, () => streamFn(model, context, options));
}

/** Whether this runs inside such a call. One transport can call another. */
export const isCleared = (model: Model): boolean => clearance.getStore() === model.provider;

/** For a transport that does not know the host's mark for the end of the cached system prompt. */
export function withoutCacheBoundary(streamFn: StreamFn): StreamFn {
  return async (model, context, options) => {
    const markers = hostLibrary<{ stripSystemPromptCacheBoundary(text: string): string }>(
      "./provider-transport-runtime.js",
    );
    const systemPrompt = context.systemPrompt && markers.stripSystemPromptCacheBoundary(context.systemPrompt);
    return streamFn(model, { ...context, systemPrompt } satisfies Context, options);
  };
}

/** For a model whose provider has no transport of its own. */
export const builtInTransport: StreamFn = async (model, context, options) => {
  const transports = hostLibrary<Transports>("@openclaw/ai/transports");
  const { streamSimple } = hostLibrary<Llm>("./llm.js");
  const isSubscription = model.provider === "openai" && model.api === "openai-chatgpt-responses";
  const streamFn =
    transports.createTransportAwareStreamFnForModel(model) ??
    (model.provider === "anthropic-vertex" ? transportHost().plugin.createAnthropicVertexStream(model) : undefined) ??
    (isSubscription ? withoutCacheBoundary(streamSimple) : transports.createBoundaryAwareStreamFnForModel(model)) ??
    streamSimple;
  return streamFn(model, context, options);
};
