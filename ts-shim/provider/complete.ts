// One question to a real model, with the host's credentials. Callers see to it that the model may have the text.
import { once } from "node:events";
import type { Outcome, ReviewerRequest } from "../addon.js";
import { messageOf } from "../plugin/host.js";
import { forgetModel, realModel, type Place } from "./real-model.js";
import { switchedTransport } from "./switched.js";

/** A local server may have to load the model first. */
const PROBE_TIMEOUT_MS = 90_000;

export async function complete(
  reference: string,
  place: Place,
  [systemPrompt, content]: [string, string],
  options: { signal?: AbortSignal; maxTokens: number },
): Promise<{ text: string; cutOff: boolean }> {
  const real = await realModel(reference, place);
  // With no `reasoning` among the options, the provider is told not to think.
  const streamFn = switchedTransport(real, place, { maxTokens: options.maxTokens });
  const messages = [{ role: "user", content, timestamp: Date.now() }];
  for await (const { message, error } of await streamFn(
    real.model,
    { systemPrompt, messages },
    { signal: options.signal },
  )) {
    if (error) throw new Error(String(error.errorMessage));
    if (message)
      return {
        text: message.content.map((block) => block.text ?? "").join(""),
        cutOff: message.stopReason === "length",
      };
  }
  return { text: "", cutOff: true };
}

/** Never rejects: a fault is an outcome. */
export async function askReviewer(request: ReviewerRequest, place: Place): Promise<Outcome> {
  const signal = AbortSignal.timeout(request.timeoutMs);
  try {
    const answer = complete(request.model, place, [request.instructions, request.case], { signal, maxTokens: 1024 });
    const { text, cutOff } = await Promise.race([
      answer,
      once(signal, "abort").then(() => Promise.reject(signal.reason)),
    ]);
    return cutOff ? "cutOff" : { answer: text };
  } catch (error) {
    forgetModel(request.model, place);
    return signal.aborted ? "timedOut" : { failed: `${request.model} failed: ${messageOf(error)}` };
  }
}

/** Why the model does not answer, if it does not. */
export function faultOf(reference: string, place: Place): Promise<string | undefined> {
  const options = { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS), maxTokens: 16 };
  return complete(reference, place, ["Answer in one word.", "Are you there?"], options).then(
    () => undefined,
    messageOf,
  );
}
