// Redacts tool results before the model and the transcript get them.
import { addon, plain, type Engine } from "../addon.js";
import { messageOf, type Block, type PluginApi } from "./host.js";
import { sessionOf } from "./runs.js";
import { gather, mapStrings, type Gathered, type Visit } from "./strings.js";
import { unanswered } from "./tool-policy.js";

/** The host discards a result with a longer block, and placeholders can be longer than their values. */
const BLOCK_LENGTH = 100_000;
/** Details that the host routes media by. */
const MEDIA_DETAILS = /^(media|mediaUrls?|data)$/;

function mapBlocks(content: Block[], visit: Visit): Block[] {
  return content.map((block) => (typeof block.text === "string" ? { ...block, text: visit(block.text, "") } : block));
}

function storedTexts<T extends { content: Block[]; details?: unknown }>(result: T): Gathered<T, string> {
  return gather((visit) => ({
    ...result,
    content: mapBlocks(result.content, visit),
    details: mapStrings(result.details, visit, MEDIA_DETAILS),
  }));
}

function split(block: Block): Block[] {
  if (block.text === undefined || block.text.length <= BLOCK_LENGTH) return [block];
  const end = block.text.lastIndexOf("\n", BLOCK_LENGTH - 1) + 1 || BLOCK_LENGTH;
  return [{ ...block, text: block.text.slice(0, end) }, ...split({ ...block, text: block.text.slice(end) })];
}

export function registerResultHooks(api: PluginApi, engine: () => Engine): void {
  api.registerAgentToolResultMiddleware(
    async ({ toolName, toolCallId, args, result }, context) => {
      const [session, [tool, params]] = [sessionOf(context), addon.toolBehind(toolName, plain(args))];
      const { texts, rebuild } = gather((visit) => mapBlocks(result.content, visit));
      const withheld = await engine().screenResult(session, tool, params, texts);
      const screened = texts.map((text, at) => withheld[at] ?? text);
      const redacted = await engine().redactResult(session, tool, screened, params);
      const content = rebuild(screened.map((text, at) => redacted[at] ?? text)).flatMap(split);
      const question = unanswered.get(toolCallId);
      if (question) {
        const text = `FogClaw blocked this call, because the owner did not approve it. The question was: ${question}\nTell the user, and do not try another way.`;
        content.push({ type: "text", text });
        unanswered.delete(toolCallId);
      }
      const passed = withheld.some((text) => text !== null) ? { content, details: {} } : { ...result, content };
      // The hook below is synchronous, and fails by itself on what cannot be scanned here.
      await engine()
        .foresee(storedTexts(passed).texts)
        .catch(() => {});
      return { result: passed };
    },
    { runtimes: ["openclaw", "codex"] },
  );

  api.on("tool_result_persist", ({ toolName, message }, context) => {
    try {
      const stored = storedTexts(message);
      return { message: stored.rebuild(engine().redactStoredResult(sessionOf(context), toolName ?? "", stored.texts)) };
    } catch (error) {
      // The host would store the result as it is if this threw.
      return { message: { ...message, details: undefined, content: [{ type: "text", text: messageOf(error) }] } };
    }
  });
}
