// The host's models, as the engine asks for them: the reviewer, the summariser, and the doctor's probes.
import { AsyncResource } from "node:async_hooks";
import { once } from "node:events";
import type { Completed, Completion, HostModels, ModelFacts } from "../addon.js";
import { messageOf } from "../plugin/host.js";
import { forgetModel, realModel, type Place } from "./real-model.js";
import { switchedTransport } from "./switched.js";

/** A local server may have to load the model first. */
const PROBE_TIMEOUT_MS = 90_000;

async function ask(
  { model, instructions, text, maxTokens }: Completion,
  place: Place,
  signal: AbortSignal,
): Promise<Completed> {
  const real = await realModel(model, place);
  // With no `reasoning` among the options, the provider is told not to think.
  const streamFn = switchedTransport(real, place, { maxTokens });
  const context = { systemPrompt: instructions, messages: [{ role: "user", content: text, timestamp: Date.now() }] };
  for await (const { message, error } of await streamFn(real.model, context, { signal })) {
    if (error) throw new Error(String(error.errorMessage));
    if (!message) continue;
    const outcome = message.stopReason === "length" ? "cutOff" : "answered";
    return { outcome, text: message.content.map((block) => block.text ?? "").join("") };
  }
  return { outcome: "cutOff", text: "" };
}

/** Never rejects: a fault is an outcome. */
async function complete(completion: Completion, place: Place, abort?: AbortSignal): Promise<Completed> {
  const { timeoutMs, abortMs } = completion;
  const timeout = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
  const waiting = AbortSignal.any([timeout, abort].filter((each) => each !== undefined));
  const signal = abortMs === undefined ? waiting : AbortSignal.timeout(Math.max(abortMs, timeoutMs ?? 0));
  const asked = ask(completion, place, signal).catch((error) => {
    forgetModel(completion.model, place);
    throw error;
  });
  try {
    return await Promise.race([asked, once(waiting, "abort").then(() => Promise.reject(waiting.reason))]);
  } catch (error) {
    return timeout?.aborted ? { outcome: "timedOut" } : { outcome: "failed", cause: messageOf(error) };
  }
}

async function describe(reference: string, place: Place): Promise<ModelFacts> {
  const { baseUrl, contextTokens, contextWindow, maxTokens } = (await realModel(reference, place)).model;
  return {
    baseUrl,
    window: Number(contextTokens ?? contextWindow) || undefined,
    maxTokens: Number(maxTokens) || undefined,
  };
}

/** The engine calls back from a thread of its own, and the host finds a run's plugins by the caller's context. */
export function hostModels(place: Place, abort?: AbortSignal): HostModels {
  return {
    complete: AsyncResource.bind((completion: Completion) => complete(completion, place, abort)),
    describe: AsyncResource.bind((reference: string) => describe(reference, place)),
  };
}

/** Why the model does not answer, if it does not. */
export async function faultOf(model: string, place: Place): Promise<string | undefined> {
  const probe = { model, instructions: "Answer in one word.", text: "Are you there?", maxTokens: 16 };
  const completed = await complete({ ...probe, timeoutMs: PROBE_TIMEOUT_MS }, place);
  if (completed.outcome === "timedOut") return "it timed out";
  return completed.outcome === "failed" ? completed.cause : undefined;
}
