// A call to a model that we picked and the host did not: the local one, or the reviewer.
import { hostInternal, hostLibrary, sdk } from "../plugin/host.js";
import { asReal, transportOf, type Place, type RealModel } from "./real-model.js";
import type { Context, Options, StreamFn } from "./stream.js";
import { cleared } from "./transport.js";

/** Well inside the shortest time that the host waits for a cloud model. */
const SIGN_OF_LIFE_MS = 1000;

type ApplyParams = (agent: { streamFn: StreamFn }, ...settings: unknown[]) => void;
let applyParams: ApplyParams | undefined;

/** With the user's settings for this model. Any options and payload patches of the host's were made for another. */
export function switchedTransport(real: RealModel, place: Place, limits: { maxTokens?: number } = {}): StreamFn {
  applyParams ??= hostInternal<ApplyParams>("extra-params", "applyExtraParamsToAgent");
  return cleared((model, context, options = {}) => {
    const { signal, sessionId } = options;
    const reasoning = model.reasoning ? options.reasoning : undefined;
    const agent = { streamFn: transportOf(real, place) };
    const { config, workspaceDir, agentDir } = place;
    const about = [config, model.provider, model.id, undefined, reasoning ?? "off", real.agentId] as const;
    applyParams!(agent, ...about, workspaceDir, model, agentDir);
    const own = { ...limits, signal, sessionId, reasoning, apiKey: real.apiKey, maxRetries: 0 };
    return agent.streamFn(model, withOwnSchemas(context, real, place), own);
  });
}

/** A local server may refuse schema keywords that a cloud one takes. */
function withOwnSchemas(context: Context, real: RealModel, place: Place): Context {
  if (!context.tools) return context;
  type Schemas = { normalizeToolParameterSchema(schema: unknown, options: object): unknown };
  const { normalizeToolParameterSchema } = hostLibrary<Schemas>("@openclaw/ai/internal/tool-schema");
  const { provider: modelProvider, id: modelId, compat: modelCompat, api: modelApi } = real.model;
  const tools = context.tools.map((tool) => ({
    ...tool,
    parameters: normalizeToolParameterSchema(tool.parameters, { modelProvider, modelId, modelCompat }),
  }));
  const cleaned = real.hooks.normalizeToolSchemas?.(asReal(real, { ...place, modelApi, tools })) as Context["tools"];
  return { ...context, tools: cleaned ?? tools };
}

/** The host gives up on a cloud model that is silent for two minutes, and a local one can need longer. Returns the way to stop. */
export async function keepWaiting({ signal }: Options): Promise<() => void> {
  type Activity = { notifyLlmRequestActivity(signal: AbortSignal | undefined): void };
  const { notifyLlmRequestActivity } = await sdk<Activity>("provider-stream-shared");
  const timer = setInterval(() => notifyLlmRequestActivity(signal), SIGN_OF_LIFE_MS);
  return () => clearInterval(timer);
}
