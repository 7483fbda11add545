// The host sizes a request for the model that it asked for. This makes it fit the local one, by local summaries.
import { createHash } from "node:crypto";
import { Shared } from "../plugin/shared.js";
import { textOf } from "./request.js";
import type { Context, Message, Model } from "./stream.js";

export type Summarise = (instructions: string, text: string, maxTokens: number) => Promise<string>;

const INSTRUCTIONS =
  "Summarise this part of a conversation briefly. Keep every instruction, decision, name and figure.";
/** Low, so that the estimate errs towards fitting. */
const CHARACTERS_A_TOKEN = 3;
const SUMMARY_TOKENS = 400;
/** For a model that thinks although it is told not to. */
const THINKING_TOKENS = 3000;
/** The end of a long text holds the question about it. */
const KEPT_END = 1500;
const SMALLEST_ROOM = 4000;

const summaries = new Shared<string>("summaries");

const shown = ({ content }: Message): string =>
  typeof content === "string"
    ? content
    : content
        .map((block) => block.text ?? (block.type === "toolCall" ? JSON.stringify([block.name, block.arguments]) : ""))
        .join("\n");
const sizeOf = (messages: Message[]): number =>
  messages.reduce((size, message) => size + shown(message).length + 20, 0);

/** Parts are cut from the start, so that on the next turn all but the last are in the cache. */
async function summaryOf(text: string, part: number, summarise: Summarise): Promise<string> {
  let summary = "";
  for (let at = 0; at < text.length; at += part) {
    const input = `${summary}\n\n${text.slice(at, at + part)}`.toWellFormed();
    const key = createHash("sha256").update(input).digest("hex");
    summary =
      summaries.get(key) ??
      ((await summarise(INSTRUCTIONS, input, SUMMARY_TOKENS)).trim() ||
        (await summarise(INSTRUCTIONS, input, SUMMARY_TOKENS + THINKING_TOKENS)));
    if (summary.trim() === "") throw new Error("The local model gave no summary of the earlier conversation.");
    summaries.set(key, summary);
  }
  return summary;
}

export async function shortened(context: Context, model: Model, summarise: Summarise): Promise<Context> {
  const window = Number(model.contextTokens ?? model.contextWindow ?? Infinity);
  const whole = (window - Math.min(Number(model.maxTokens ?? 0), window / 8)) * CHARACTERS_A_TOKEN;
  const room = Math.max(
    SMALLEST_ROOM,
    whole - (context.systemPrompt?.length ?? 0) - JSON.stringify(context.tools ?? []).length,
  );
  let { messages } = context;
  if (sizeOf(messages) <= room) return context;
  const part = Math.floor(whole * 0.6);

  // Only before a prompt, so that no tool result loses its call.
  const cuts = messages.flatMap(({ role, runtimeContextCarrier }, at) =>
    role === "user" && !runtimeContextCarrier ? [at] : [],
  );
  const cut = cuts.find((at) => sizeOf(messages.slice(at)) <= room / 2) ?? cuts.at(-1) ?? 0;
  if (cut > 0) {
    const earlier = messages.slice(0, cut).map((message) => `${message.role}: ${shown(message)}`);
    const content = `Summary of the conversation so far:\n${await summaryOf(earlier.join("\n\n"), part, summarise)}`;
    messages = [{ role: "user", content, timestamp: 0 }, ...messages.slice(cut)];
  }
  for (const long of messages.toSorted((one, other) => textOf(other).length - textOf(one).length)) {
    const text = textOf(long);
    if (sizeOf(messages) <= room || text.length < 2 * KEPT_END) break;
    const short = `[Summary of a long text]\n${await summaryOf(text.slice(0, -KEPT_END), part, summarise)}\n[Its end]\n${text.slice(-KEPT_END)}`;
    const others = typeof long.content === "string" ? [] : long.content.filter(({ type }) => type !== "text");
    messages = messages.with(messages.indexOf(long), { ...long, content: [{ type: "text", text: short }, ...others] });
  }
  return { ...context, messages };
}
