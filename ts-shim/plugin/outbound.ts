// The last gate before a channel. The host sends the raw text if one of these hooks throws or takes 15 seconds,
// so they withhold the message instead.
import { setTimeout as sleep } from "node:timers/promises";
import { withoutNulls, type Engine } from "../addon.js";
import { messageOf, type MessageContext, type PluginApi } from "./host.js";
import { workspaceOf } from "./runs.js";
import { gather, mapStrings } from "./strings.js";

const PATIENCE_MS = 12_000;
/** Members of a reply that say where it goes or which file it carries, and that nobody reads. */
const ROUTING = /^(mediaUrls?|path|replyToId|delivery|callback_data)$/;
/** The last hook's rewrite wins. */
const LAST = { priority: -1000 };

interface Payload {
  text?: string;
  mediaUrl?: string;
  mediaUrls?: string[];
}

function filesOf(content: unknown): string[] {
  const { mediaUrl, mediaUrls } = (typeof content === "object" && content ? content : {}) as Payload;
  return [...new Set([...(mediaUrls ?? []), ...(mediaUrl ? [mediaUrl] : [])])];
}

export function registerOutboundGate(api: PluginApi, engine: () => Engine): void {
  async function filter<T>(content: T, to: string | undefined, context: MessageContext): Promise<T> {
    const { texts, rebuild } = gather((visit) => mapStrings(content, visit, ROUTING));
    const session = withoutNulls({ key: context.sessionKey });
    const chat = withoutNulls({ channel: context.channelId, id: to });
    const files = filesOf(content);
    const cwd = files.length > 0 ? workspaceOf(api, context) : undefined;
    const { changes, withheld, note } = await engine().filterOutbound({ session, chat, texts, files, cwd });
    if (!note) return rebuild(changes);
    const { text, ...rest } = rebuild(changes) as Payload;
    const mediaUrls = files.filter((_, index) => !withheld.includes(index));
    return { ...rest, text: [text, note].filter(Boolean).join("\n\n"), mediaUrl: mediaUrls[0], mediaUrls } as T;
  }

  async function orWithhold(work: () => Promise<object>): Promise<object> {
    const finished = new AbortController();
    const late = async (): Promise<never> => {
      await sleep(PATIENCE_MS, undefined, { signal: finished.signal });
      throw new Error("Checking it took too long.");
    };
    try {
      return await Promise.race([work(), late()]);
    } catch (error) {
      api.logger.error(`FogClaw withheld a message. ${messageOf(error)}`);
      return { cancel: true, cancelReason: "FogClaw could not check this message" };
    } finally {
      finished.abort();
    }
  }

  api.on(
    "message_sending",
    (event, context) => orWithhold(async () => ({ content: await filter(event.content, event.to, context) })),
    LAST,
  );

  api.on(
    "reply_payload_sending",
    (event, context) =>
      orWithhold(async () => ({ payload: await filter(event.payload, context.conversationId, context) })),
    LAST,
  );
}
