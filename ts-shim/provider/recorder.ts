// A model on loopback that records what it gets, and follows the script of the doctor's trial.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { ScriptedCall, Trial } from "../addon.js";
import type { Call } from "./call.js";
import { builtInTransport, cleared } from "./transport.js";

interface Request {
  messages: { role: string; content: string }[];
  tools?: { function: { name: string } }[];
}

export interface Recorder {
  url: string;
  bodies: string[];
  hasEdited: boolean;
  close(): void;
}

/** The call as the host made it, with its last step changed. The user's credential is not passed on. */
export function toRecorder(call: Call, baseUrl: string): Call {
  return {
    ...call,
    transport: cleared(({ provider, id, input, contextWindow, maxTokens, cost }, context, options) => {
      const model = {
        provider,
        id,
        name: id,
        input,
        contextWindow,
        maxTokens,
        cost,
        api: "openai-completions",
        baseUrl,
      };
      const ownServer = {
        ...model,
        [Symbol.for("openclaw.modelProviderRequestTransport")]: { allowPrivateNetwork: true },
      };
      return builtInTransport(ownServer, context, { signal: options?.signal, apiKey: "none-needed" });
    }),
  };
}

export async function startRecorder({ calls, edited, oldText, newText }: Trial): Promise<Recorder> {
  function nextCall({ messages, tools = [] }: Request): ScriptedCall | undefined {
    if (!calls.every(({ name }) => tools.some((tool) => tool.function.name === name))) return undefined;
    const results = messages.filter(({ role }) => role === "tool");
    if (results.length !== calls.length) return calls[results.length];
    recorder.hasEdited = true;
    const content = results.at(-1)!.content.replace(oldText, newText);
    return { name: "write", arguments: JSON.stringify({ path: edited, content }) };
  }

  function answer(request: Request): object {
    const call = nextCall(request);
    if (!call) return { index: 0, delta: { role: "assistant", content: "ok" }, finish_reason: "stop" };
    const tool_calls = [{ index: 0, id: `call${recorder.bodies.length}`, type: "function", function: call }];
    return { index: 0, delta: { role: "assistant", tool_calls }, finish_reason: "tool_calls" };
  }

  const server = createServer((request, response) =>
    text(request)
      .then((body) => {
        recorder.bodies.push(body);
        const event = JSON.stringify({ choices: [answer(JSON.parse(body))] });
        response.writeHead(200, { "content-type": "text/event-stream" }).end(`data: ${event}\n\ndata: [DONE]\n\n`);
      })
      .catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const recorder: Recorder = { url, bodies: [], hasEdited: false, close: () => server.close().closeAllConnections() };
  return recorder;
}
