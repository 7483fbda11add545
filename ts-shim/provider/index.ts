// Hooks cannot change what a model receives, so FogClaw stands between the host and each provider.
import type { Engine } from "../addon.js";
import type { PluginApi } from "../plugin/host.js";
import { trial } from "../plugin/trial.js";
import { callModel, type Call } from "./call.js";
import { intercept } from "./intercept.js";
import { registerPrefix } from "./prefix.js";
import { toRecorder } from "./recorder.js";
import { asHostStream } from "./reply.js";
import type { Stream } from "./stream.js";

/** Without an engine, FogClaw is switched off. */
export function registerProvider(api: PluginApi, engine?: () => Engine): void {
  const protect =
    engine && ((call: Call): Promise<Stream> => callModel(engine(), trial ? toRecorder(call, trial.url) : call));
  registerPrefix(api, protect);
  intercept(api, protect && ((call) => asHostStream(call.model, call.options, () => protect(call))));
}
