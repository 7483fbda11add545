// Stands for the host's model library, whose streams end with an error message and never throw.
import type { Model } from "./src/agents/pi-embedded-runner/model.js";

type Answer = { stopReason: string; errorMessage?: string; content: { type: "text"; text: string }[] };
export type Stream = (
  model: Model,
  context: { systemPrompt: string; messages: object[] },
  options: { apiKey: string; signal: AbortSignal },
) => { result(): Promise<Answer> };

const failed = (errorMessage: string): Answer => ({ stopReason: "error", errorMessage, content: [] });

export function streamFrom(
  url: (model: Model) => string,
  read: (body: string) => { text: string; stopReason: string },
): Stream {
  return (model, { systemPrompt, messages }, { apiKey, signal }) => ({
    async result() {
      const body = JSON.stringify({
        model: model.id,
        messages: [{ role: "system", content: systemPrompt }, ...messages],
      });
      const request = { method: "POST", headers: { authorization: `Bearer ${apiKey}` }, body, signal };
      const response = await fetch(url(model), request).catch(() => undefined);
      if (!response?.ok) return failed(response ? String(response.status) : "Connection error.");
      const { text, stopReason } = read(await response.text());
      return { stopReason, content: [{ type: "text", text }] };
    },
  });
}

export const streamSimple = streamFrom(
  (model) => `${model.baseUrl}/chat/completions`,
  (body) => {
    const [choice] = JSON.parse(body.slice("data: ".length, body.indexOf("\n"))).choices;
    return { text: choice.delta.content, stopReason: choice.finish_reason };
  },
);
