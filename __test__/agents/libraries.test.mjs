// The providers' own client libraries read what the proxy makes of a stream, whether its calls pass or not.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import { after, before, test } from "node:test";
import { folderWith, ROOT } from "../fixtures.mjs";
import { sendingTo, serve } from "../lab/proxy.mjs";

// OpenClaw has them.
const library = createRequire(path.join(process.env.OPENCLAW_HOST, "node_modules/openclaw/"));
const content = "Mail ann@example.org";
const messages = [{ role: "user", content }];

/** For each protocol: the text and the calls of a streamed reply. */
const READERS = {
  async messages(baseURL) {
    const client = new (library("@anthropic-ai/sdk").Anthropic)({ baseURL, apiKey: "a" });
    const reply = await client.messages.stream({ model: "m", max_tokens: 9, messages }).finalMessage();
    assert.equal(reply.content[0].signature, "EqQBCkYIBxgCKkD+/w==");
    return [
      reply.content.map(({ text }) => text ?? "").join(""),
      reply.content.filter(({ type }) => type === "tool_use"),
    ];
  },
  async chat(url) {
    const client = new (library("openai").OpenAI)({ baseURL: `${url}/v1`, apiKey: "b" });
    const { message } = (await client.chat.completions.stream({ model: "m", messages }).finalChatCompletion())
      .choices[0];
    return [message.content, message.tool_calls ?? []];
  },
  async responses(url) {
    const client = new (library("openai").OpenAI)({ baseURL: `${url}/v1`, apiKey: "c" });
    const { output } = await client.responses.stream({ model: "m", input: content }).finalResponse();
    return [
      output
        .flatMap((item) => item.content ?? [])
        .map(({ text }) => text)
        .join(""),
      output.filter((item) => item.call_id),
    ];
  },
  async gemini(baseUrl) {
    const client = new (library("@google/genai").GoogleGenAI)({ apiKey: "d", httpOptions: { baseUrl } });
    const chunks = await Array.fromAsync(await client.models.generateContentStream({ model: "m", contents: content }));
    const parts = chunks.flatMap(({ candidates }) => candidates[0].content.parts).filter(({ thought }) => !thought);
    return [parts.map(({ text }) => text ?? "").join(""), parts.filter(({ functionCall }) => functionCall)];
  },
};

let provider, open, guarded;
before(async () => {
  provider = http.createServer((request, response) => {
    const name = request.url.match(/messages|chat|responses/)?.[0] ?? "gemini";
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(fs.readFileSync(path.join(ROOT, `__test__/streams/${name}.sse`)));
  });
  await once(provider.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${provider.address().port}`;
  open = await serve(folderWith(), sendingTo(url));
  guarded = await serve(folderWith(), sendingTo(url, { guardian: { enabled: true, model: "none" } }));
});
after(() => {
  for (const proxy of [open, guarded]) proxy.stop();
  provider.close();
});

for (const [name, read] of Object.entries(READERS)) {
  test(`${name}: the reply has its values, and both calls or neither`, async () => {
    const [text, calls] = await read(open.url);
    assert.ok(text.startsWith("Schön 🙂, ann@example.org and [EMAIL_2] a[0] [EMA"), text);
    assert.match(JSON.stringify(calls), /ann@example\.org é.*rm -r old/);
    const [question, none] = await read(guarded.url);
    assert.match(question, /^Schön[^]*\n\nFogClaw blocked this call[^]*rm -r old/);
    assert.deepEqual(none, []);
  });
}
