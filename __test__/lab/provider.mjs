// One scripted provider that speaks four protocols and records every request.
// Step: {text} | {tool, args} | {tool, input} (free-form, in Responses) | (request) => step. Streams come three characters a delta, to split placeholders.
import http from "node:http";
import zlib from "node:zlib";

const pieces = (text) => text.match(/[^]{1,3}/gu) ?? [];
const id = (prefix) => `${prefix}_${crypto.randomUUID().slice(0, 8)}`;

function messages({ text, tool, args }, { model }) {
  const block = tool ? { type: "tool_use", id: id("toolu"), name: tool, input: args } : { type: "text", text };
  const usage = { input_tokens: 100, output_tokens: 10 };
  const whole = {
    id: id("msg"),
    type: "message",
    role: "assistant",
    model,
    content: [block],
    stop_reason: tool ? "tool_use" : "end_turn",
    usage,
  };
  const deltas = tool
    ? pieces(JSON.stringify(args)).map((p) => ({ type: "input_json_delta", partial_json: p }))
    : pieces(text).map((p) => ({ type: "text_delta", text: p }));
  const events = [
    { type: "message_start", message: { ...whole, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...(tool ? { input: {} } : { text: "" }) } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: whole.stop_reason }, usage },
    { type: "message_stop" },
  ];
  return { whole, events };
}

function chat({ text, tool, args }, { model }) {
  const head = { id: id("chatcmpl"), model, created: 0 };
  const call = tool && { id: id("call"), type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
  const finish_reason = tool ? "tool_calls" : "stop";
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  const chunk = (delta, end = null) => ({
    ...head,
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason: end }],
  });
  const deltas = tool
    ? [
        { tool_calls: [{ ...call, index: 0, function: { name: tool, arguments: "" } }] },
        ...pieces(call.function.arguments).map((p) => ({ tool_calls: [{ index: 0, function: { arguments: p } }] })),
      ]
    : pieces(text).map((content) => ({ content }));
  const message = { role: "assistant", content: text ?? null, ...(call && { tool_calls: [call] }) };
  return {
    whole: { ...head, object: "chat.completion", usage, choices: [{ index: 0, message, finish_reason }] },
    events: [
      chunk({ role: "assistant" }),
      ...deltas.map((d) => chunk(d)),
      { ...chunk({}, finish_reason), usage },
      "[DONE]",
    ],
  };
}

function responses({ text, tool, args, input }, { model }) {
  const part = { type: "output_text", text, annotations: [] };
  const item = tool
    ? {
        type: input ? "custom_tool_call" : "function_call",
        id: id("fc"),
        call_id: id("call"),
        name: tool,
        ...(input ? { input } : { arguments: JSON.stringify(args) }),
        status: "completed",
      }
    : { type: "message", id: id("msg"), role: "assistant", content: [part], status: "completed" };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  const whole = {
    id: id("resp"),
    object: "response",
    created_at: 0,
    model,
    status: "completed",
    output: [item],
    usage,
  };
  const at = { item_id: item.id, output_index: 0, ...(!tool && { content_index: 0 }) };
  const [kind, key] = input ? ["custom_tool_call_input", "input"] : ["function_call_arguments", "arguments"];
  const body = tool
    ? [
        ...pieces(item[key]).map((delta) => ({ type: `response.${kind}.delta`, ...at, delta })),
        { type: `response.${kind}.done`, ...at, [key]: item[key] },
      ]
    : [
        { type: "response.content_part.added", ...at, part: { ...part, text: "" } },
        ...pieces(text).map((delta) => ({ type: "response.output_text.delta", ...at, delta })),
        { type: "response.output_text.done", ...at, text },
        { type: "response.content_part.done", ...at, part },
      ];
  const events = [
    { type: "response.created", response: { ...whole, status: "in_progress", output: [] } },
    {
      type: "response.output_item.added",
      output_index: 0,
      item: { ...item, status: "in_progress", ...(tool ? { [key]: "" } : { content: [] }) },
    },
    ...body,
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: whole },
  ];
  return { whole, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
}

function gemini({ text, tool, args }) {
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
  const reply = (part, last) => ({
    candidates: [{ index: 0, content: { role: "model", parts: [part] }, ...(last && { finishReason: "STOP" }) }],
    usageMetadata,
  });
  const whole = reply(tool ? { functionCall: { name: tool, args } } : { text }, true);
  return { whole, events: tool ? [whole] : pieces(text).map((p, i, all) => reply({ text: p }, i === all.length - 1)) };
}

const protocols = [
  [/\/messages(\?|$)/, messages],
  [/\/chat\/completions/, chat],
  [/\/responses(\?|$)/, responses],
  [/generateContent/i, gemini],
];

export class Provider {
  /** Each has `path`, `headers`, `raw` (the decompressed body) and `body`. */
  requests = [];
  /** Steps feed requests that offer tools. Side calls, and requests after the last step, get `otherwise`. */
  steps = [];
  otherwise = { text: "ok" };
  #server = http.createServer((req, res) => this.#handle(req, res).catch(() => res.destroy()));

  async start() {
    await new Promise((ok) => this.#server.listen(0, "127.0.0.1", ok));
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  stop() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  async #handle(req, res) {
    const bytes = Buffer.concat(await req.toArray());
    const unpack = { gzip: zlib.gunzipSync, zstd: zlib.zstdDecompressSync }[req.headers["content-encoding"]];
    const raw = (unpack ? unpack(bytes) : bytes).toString();
    const request = { path: req.url, headers: req.headers, raw, body: raw ? JSON.parse(raw) : {} };
    this.requests.push(request);
    const json = (status, value) =>
      res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (/count_?tokens/i.test(req.url)) return json(200, { input_tokens: 100, totalTokens: 100 });
    if (req.url.endsWith("/embeddings"))
      return json(200, { data: [request.body.input].flat().map((_, index) => ({ index, embedding: [1, 0] })) });
    const speak = req.method === "POST" && protocols.find(([path]) => path.test(req.url))?.[1];
    if (!speak) return json(404, { error: { message: "not scripted" } });

    const step = (request.body.tools?.length && this.steps.shift()) || this.otherwise;
    const { whole, events } = speak(typeof step === "function" ? await step(request) : step, request.body);
    if (!request.body.stream && !req.url.includes("streamGenerateContent")) return json(200, whole);
    res.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      res.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`,
      );
    res.end();
  }
}
