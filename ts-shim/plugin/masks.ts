// Takes the host's stubs for secrets out of a request, which a model would copy over the real ones.
import { plain, type Engine, type SessionNames, type StoredCall } from "../addon.js";
import type { Context, Message, Stream } from "../provider/stream.js";
import type { Block } from "./host.js";
import { headless } from "./runs.js";
import { gather, mapStrings, type Visit } from "./strings.js";

/** Marks a tool result that has been redacted here, because no middleware ran. */
export const REDACTED: unique symbol = Symbol("redacted");

const mayHaveStub = (text: string): boolean => text.includes("***") || text.includes("…");

function mapTexts({ content }: Message, visit: Visit): Message["content"] {
  if (typeof content === "string") return visit(content, "");
  return content.map((block) => (typeof block.text === "string" ? { ...block, text: visit(block.text, "") } : block));
}

export async function unmasked(
  engine: Engine,
  session: SessionNames,
  cwd: string | undefined,
  context: Context,
): Promise<Context> {
  const calls = new Map<unknown, StoredCall>();

  async function unmaskCall(block: Block): Promise<Block> {
    if (block.type !== "toolCall") return block;
    const call = { id: String(block.id), name: String(block.name), arguments: block.arguments, cwd };
    calls.set(block.id, call);
    const { texts, rebuild } = gather((visit) => mapStrings(block.arguments, visit));
    if (!texts.some(mayHaveStub)) return block;
    return { ...block, arguments: rebuild(await engine.unmask(session, { id: call.id, own: true }, texts)) };
  }

  async function unmaskTexts(message: Message): Promise<Message> {
    const { texts, rebuild } = gather((visit) => mapTexts(message, visit));
    if (!texts.some(mayHaveStub)) return message;
    const call = plain(calls.get(message.toolCallId));
    return headless && call
      ? { ...message, content: rebuild(await engine.redactResult(session, call, texts)), [REDACTED]: true }
      : { ...message, content: rebuild(await engine.unmask(session, call, texts)) };
  }

  const messages: Message[] = [];
  for (const message of context.messages) {
    const { role, content } = message;
    const hasCalls = role === "assistant" && Array.isArray(content);
    messages.push(
      await unmaskTexts(hasCalls ? { ...message, content: await Promise.all(content.map(unmaskCall)) } : message),
    );
  }
  return { ...context, messages };
}

/** Shows the engine each tool call as the model wrote it. */
export async function* rememberCalls(engine: Engine, session: SessionNames, stream: Stream): Stream {
  for await (const event of stream) {
    for (const block of event.message?.content ?? []) {
      if (block.type !== "toolCall") continue;
      engine.rememberCall(session, String(block.id), gather((visit) => mapStrings(block.arguments, visit)).texts);
    }
    yield event;
  }
}
