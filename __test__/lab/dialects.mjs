// A step's answer in each of the other wire formats: Anthropic's, OpenAI's Responses API, Gemini's and Ollama's.
// Only the first calls tools.
export const THINKING = "The user may be ann@example.com.";
export const SIGNATURE = "c2lnbmVkIGJ5IHRoZSBwcm92aWRlciwgYnl0ZSBmb3IgYnl0ZQ==";

function sendEvents(res, events) {
  res.writeHead(200, { "content-type": "text/event-stream" });
  res.end(
    events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join(""),
  );
}

function anthropic({ model }, { text, tool, args }, res) {
  const usage = { input_tokens: 100, output_tokens: 10 };
  const [block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${crypto.randomUUID().slice(0, 8)}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(args) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ];
  sendEvents(res, [
    { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", model, content: [], usage } },
    { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: THINKING } },
    { type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: SIGNATURE } },
    { type: "content_block_stop", index: 0 },
    { type: "content_block_start", index: 1, content_block: block },
    { type: "content_block_delta", index: 1, delta },
    { type: "content_block_stop", index: 1 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function responses({ model }, { text }, res) {
  const part = { type: "output_text", text, annotations: [] };
  const item = { type: "message", id: "msg_1", role: "assistant", status: "completed", content: [part] };
  const at = { item_id: item.id, output_index: 0, content_index: 0 };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  sendEvents(res, [
    { type: "response.created", response: { id: "resp_1", model, status: "in_progress", output: [] } },
    { type: "response.output_item.added", output_index: 0, item: { ...item, content: [] } },
    { type: "response.content_part.added", ...at, part: { ...part, text: "" } },
    { type: "response.output_text.delta", ...at, delta: text },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id: "resp_1", model, status: "completed", output: [item], usage } },
  ]);
}

function gemini(_body, { text }, res) {
  const candidate = { content: { role: "model", parts: [{ text }] }, finishReason: "STOP" };
  sendEvents(res, [{ candidates: [candidate], usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 } }]);
}

function ollama({ model }, { text }, res) {
  const message = { role: "assistant", content: text };
  res.writeHead(200, { "content-type": "application/x-ndjson" });
  res.end(
    `${JSON.stringify({ model, message, done: true, done_reason: "stop", prompt_eval_count: 100, eval_count: 10 })}\n`,
  );
}

/** What answers at this path, if it is one of these formats'. */
export function dialectAt(url) {
  const last = url.split("?")[0].split(/[/:]/).at(-1);
  return { messages: anthropic, responses, streamGenerateContent: gemini, chat: ollama }[last];
}
