// Passes a model's stream on to the host, with values restored.
import type { ShownText } from "../addon.js";
import { messageOf, sdk } from "../plugin/host.js";
import type { Llm, Model, Options, Reply, Stream, StreamEvent } from "./stream.js";

type Restore = (text: string, unfinished: boolean) => Promise<ShownText>;

/** The host's kind of stream, which ends in an event also if `open` fails. Resolves once `open` has. */
export async function asHostStream(model: Model, options: Options, open: () => Promise<Stream>): Promise<Stream> {
  const output = (await sdk<Llm>("llm")).createAssistantMessageEventStream();
  const opened = Promise.resolve().then(open);
  const pump = async (): Promise<void> => {
    for await (const event of await opened) output.push(event);
  };
  void pump()
    .catch((error) => output.push(failure(model, error, options.signal?.aborted ?? false)))
    .finally(() => output.end());
  await opened.catch(() => {});
  return output;
}

/** The host takes a reply under any other name than the one it asked for to be a fallback. */
export async function* relabelled(stream: Stream, { provider, id }: Pick<Model, "provider" | "id">): Stream {
  for await (const event of stream) {
    const replies = (["partial", "message", "error"] as const).filter((key) => event[key]);
    yield { ...event, ...Object.fromEntries(replies.map((key) => [key, { ...event[key], provider, model: id }])) };
  }
}

export async function* restored(stream: Stream, restore: Restore): Stream {
  const blocks = new Map<number, { shown: string; waiting: string }>();
  const withTexts = (reply: Reply, textOf: (text: string, index: number) => string): Reply => ({
    ...reply,
    content: reply.content.map((block, index) =>
      block.type === "text" ? { ...block, text: textOf(block.text ?? "", index) } : block,
    ),
  });
  const soFar = (event: StreamEvent): StreamEvent =>
    event.partial
      ? { ...event, partial: withTexts(event.partial, (_, index) => blocks.get(index)?.shown ?? "") }
      : event;

  for await (const event of stream) {
    const index = event.contentIndex ?? 0;
    const { shown, waiting } = blocks.get(index) ?? { shown: "", waiting: "" };
    if (event.type === "text_delta") {
      const piece = await restore(waiting + event.delta, true);
      blocks.set(index, { shown: shown + piece.shown, waiting: piece.waiting });
      if (piece.shown) yield soFar({ ...event, delta: piece.shown });
    } else if (event.type === "text_end") {
      if (waiting) yield { type: "text_delta", contentIndex: index, delta: waiting };
      const content = (await restore(event.content ?? "", false)).shown;
      blocks.set(index, { shown: content, waiting: "" });
      yield soFar({ ...event, content });
    } else if (event.message ?? event.error) {
      for (const [contentIndex, block] of blocks) {
        if (block.waiting) yield { type: "text_delta", contentIndex, delta: block.waiting };
      }
      const ended = (event.message ?? event.error)!;
      const texts = await Promise.all(
        ended.content.map(async ({ type, text }) => (type === "text" ? (await restore(text ?? "", false)).shown : "")),
      );
      const reply = withTexts(ended, (_, at) => texts[at]!);
      yield event.message ? { ...event, message: reply } : { ...event, error: reply };
    } else {
      yield soFar(event);
    }
  }
}

/** The events that add a block of text to a reply, and then end it. */
export function* withText(done: StreamEvent & { message: Reply }, content: string): Iterable<StreamEvent> {
  const { message } = done;
  const contentIndex = message.content.length;
  const ending = (text: string): Reply => ({ ...message, content: [...message.content, { type: "text", text }] });
  yield { type: "text_start", contentIndex, partial: ending("") };
  yield { type: "text_delta", contentIndex, delta: content, partial: ending(content) };
  yield { type: "text_end", contentIndex, content, partial: ending(content) };
  yield { ...done, message: ending(content) };
}

/** The events that add a paragraph to this one's answer, if it ends one that the user will get. */
export function withNotice(event: StreamEvent, notice: string): Iterable<StreamEvent> | undefined {
  const { message } = event;
  const said = message?.content.findLast(({ type }) => type === "text")?.text?.trim();
  const isRead = event.reason !== "toolUse" && said && !/^(NO_REPLY|HEARTBEAT_OK)$/.test(said);
  return message && isRead ? withText({ ...event, message }, `\n\n${notice}`) : undefined;
}

export function blankReply({ api, provider, id }: Model, stopReason: string): Reply {
  const tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...tokens, totalTokens: 0, cost: { ...tokens, total: 0 } };
  return { role: "assistant", content: [], api, provider, model: id, usage, stopReason, timestamp: Date.now() };
}

/** A failure after which the host must try neither again nor another model. */
export class FinalError extends Error {}

function failure(model: Model, cause: unknown, aborted: boolean): StreamEvent {
  const reason = aborted ? "aborted" : "error";
  // One of the few codes that the host takes to be final.
  const errorCode = cause instanceof FinalError ? "PROVIDER_FAILURE_WITH_OUTPUT" : undefined;
  return { type: "error", reason, error: { ...blankReply(model, reason), errorMessage: messageOf(cause), errorCode } };
}
