// A model on loopback that only records, to show what a wrapped model would get.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Engine } from "../addon.js";
import type { HostConfig } from "../plugin/host.js";
import { callModel } from "./call.js";
import { realModel, transportOf } from "./real-model.js";
import type { Context } from "./stream.js";

const PROVIDER = "fogclaw-recorder";
const PATIENCE_MS = 60_000;
const ANSWER = { choices: [{ index: 0, delta: { role: "assistant", content: "ok" }, finish_reason: "stop" }] };

/** Makes a model call as a turn does, and returns the bodies that arrived. */
export async function recorded(engine: Engine, host: HostConfig, context: Context): Promise<string> {
  const bodies: string[] = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request).catch(() => ""));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(ANSWER)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const models = [{ id: "trial", name: "trial", input: ["text"], contextWindow: 100_000, maxTokens: 16 }];
    const providers = { [PROVIDER]: { baseUrl, apiKey: "none-needed", api: "openai-completions", models } };
    const place = { config: { ...host, models: { ...(host.models as object), providers } } };
    const options = { sessionId: "doctor", maxRetries: 0, signal: AbortSignal.timeout(PATIENCE_MS) };
    const real = await realModel(`${PROVIDER}/trial`, place);
    const call = { place, model: real.model, transport: transportOf(real, place), context, options };
    for await (const { error } of await callModel(engine, call)) {
      if (error) throw new Error(String(error.errorMessage));
    }
    return bodies.join("\n");
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
