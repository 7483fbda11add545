// Finds every text in a model request, and says where it stands.
import type { Attachment, Part, Prepared, Replacement, Segment } from "../addon.js";
import type { Block } from "../plugin/host.js";
import { headless } from "../plugin/runs.js";
import { gather, mapStrings } from "../plugin/strings.js";
import type { Context, Message } from "./stream.js";

type Note = Omit<Segment, "text">;
type Visit = (text: string, note: Note) => string;

/** Shorter ones only name the field that the reasoning came in. */
const SIGNATURE_LENGTH = 32;
const SCHEMA_PROSE = /(^|\.)(description|title|enum|const|default|examples)$/;
/** How the host begins what it writes in the user's place, after the time that it may put first. */
const RELAYED =
  /^(\[[^\]\n]*\] )?(<<<BEGIN_OPENCLAW|<conversation>|\[Subagent Context\]|\[Inter-session|A background task completed|The conversation history before this point)/;

/** The members of each kind of block that hold no text, or whose text is visited by itself. */
const KNOWN_MEMBERS: Record<string, string[] | undefined> = {
  text: ["textSignature"],
  thinking: ["thinking", "thinkingSignature", "redacted"],
  toolCall: ["id", "name", "arguments", "thoughtSignature"],
  image: ["data", "mimeType"],
};

/** Replies through the prefix are stored under `fogclaw`, and the real provider replays reasoning only from its own. */
function unwrapped(message: Message): Message {
  if (message.provider !== "fogclaw" || !message.model) return message;
  const [provider, ...model] = message.model.split("/");
  return { ...message, provider, model: model.join("/") };
}

export function withRealNames(context: Context): Context {
  return { ...context, messages: context.messages.map(unwrapped) };
}

function partOf({ role, runtimeContextCarrier }: Message, text: string): Part {
  if (role === "assistant") return "reply";
  // Under `agent exec` no middleware has seen the tool results.
  if (role === "toolResult") return headless ? "unseenResult" : "result";
  return runtimeContextCarrier || RELAYED.test(text) ? "relayed" : "prompt";
}

function mapJson<T>(value: T, note: Note, visit: Visit): T {
  const bounded = mapStrings(value, (text) => text.toWellFormed());
  const json = JSON.stringify(bounded);
  const visited = json && visit(json, note);
  return visited === json ? bounded : JSON.parse(visited);
}

function mapUnknown(block: Block, visit: Visit): Block {
  const known = ["type", ...(typeof block.text === "string" ? ["text"] : []), ...(KNOWN_MEMBERS[block.type] ?? [])];
  const members = (areKnown: boolean): object =>
    Object.fromEntries(Object.entries(block).filter(([key]) => known.includes(key) === areKnown));
  const unknown = members(false);
  if (Object.keys(unknown).length === 0) return block;
  return { ...members(true), ...mapJson(unknown, { part: "block" }, visit) } as Block;
}

function mapMessage(stored: Message, number: number, visitInRequest: Visit): Message {
  const message = unwrapped(stored);
  const opensTurn = message.role === "user" && !message.runtimeContextCarrier;
  const visit: Visit = (text, note) => visitInRequest(text, { ...note, message: number, opensTurn });
  const callId = message.role === "toolResult" ? String(message.toolCallId) : undefined;
  const mapText = (text: string): string => visit(text, { part: partOf(message, text), callId });
  const mapBlock = (block: Block): Block => {
    if (typeof block.text === "string") return { ...block, text: mapText(block.text) };
    if (block.type === "toolCall") {
      const note: Note = { part: "arguments", callId: String(block.id), tool: String(block.name) };
      return { ...block, arguments: mapJson(block.arguments, note, visit) };
    }
    if (block.type !== "thinking" || typeof block.thinking !== "string") return block;
    const signedBy = String(block.thinkingSignature ?? "").length >= SIGNATURE_LENGTH ? message.provider : undefined;
    return { ...block, thinking: visit(block.thinking, { part: "work", signedBy }) };
  };
  const { content } = message;
  if (typeof content === "string") return { ...message, content: mapText(content) };
  return { ...message, content: content.map((block) => mapUnknown(mapBlock(block), visit)) };
}

function mapTool(tool: { description?: string; parameters?: unknown }, visit: Visit): object {
  const mapProse = (text: string, path: string): string =>
    SCHEMA_PROSE.test(path) ? visit(text, { part: "tool" }) : text;
  const { description, parameters } = tool;
  return {
    ...tool,
    description: description && mapProse(description, "description"),
    parameters: mapStrings(parameters, mapProse),
  };
}

const blocksOf = ({ content }: Message): Block[] => (typeof content === "string" ? [] : content);
const isPicture = (block: Block): boolean => block.type === "image" && typeof block.data === "string";

function withReplacements(messages: Message[], replacements: Replacement[]): Message[] {
  const byIndex = new Map(replacements.map((replacement) => [replacement.index, replacement]));
  let at = 0;
  const replace = (block: Block): Block => {
    const other = isPicture(block) ? byIndex.get(at++) : undefined;
    if (!other) return block;
    return other.kind === "text"
      ? { type: "text", text: other.text }
      : { ...block, data: other.data, mimeType: other.mediaType };
  };
  return messages.map((message) =>
    blocksOf(message).some(isPicture) ? { ...message, content: blocksOf(message).map(replace) } : message,
  );
}

export interface Reading {
  segments: Segment[];
  attachments: Attachment[];
  /** Makes the request that the engine has prepared. */
  rebuild(prepared: Prepared): Context;
}

export function segmentsOf(context: Context): Reading {
  const gathered = gather<Context, Segment>((collect) => {
    const visit: Visit = (text, note) => collect(text, { ...note, text });
    return {
      ...context,
      systemPrompt: context.systemPrompt && visit(context.systemPrompt, { part: "system" }),
      messages: context.messages.map((message, number) => mapMessage(message, number, visit)),
      tools: context.tools?.map((tool) => mapTool(tool, visit)),
    };
  });
  const rebuild = ({ changes, replacements, guidance, summary }: Prepared): Context => {
    const sent = gathered.rebuild(changes);
    const systemPrompt = guidance ? [sent.systemPrompt, guidance].filter(Boolean).join("\n\n") : sent.systemPrompt;
    const start = summary ? [{ role: "user", content: summary.text, timestamp: 0 }] : [];
    const messages = replacements?.length ? withReplacements(sent.messages, replacements) : sent.messages;
    return { ...sent, systemPrompt, messages: [...start, ...messages.slice(summary?.firstKept)] };
  };
  const pictures = context.messages.flatMap(blocksOf).filter(isPicture);
  return { segments: gathered.notes, attachments: pictures.map(({ data }) => ({ data: String(data) })), rebuild };
}

function textOf(message: Message | undefined): string {
  const content = message?.content ?? "";
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("\n");
}

function lastPrompt({ messages }: Context): string {
  return textOf(messages.findLast((message) => message.role === "user" && !message.runtimeContextCarrier));
}

export function isSideQuestion(context: Context): boolean {
  return lastPrompt(context).includes("<btw_side_question>");
}

/** Whether a message's own handling waits for this call: `/btw`, or the description of an attached image. */
export function isAwaited(context: Context): boolean {
  const { content = [] } = context.messages.at(-1) ?? {};
  return isSideQuestion(context) || (Array.isArray(content) && content.some(({ type }) => type === "image"));
}
