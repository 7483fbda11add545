// Shows the engine each tool result before the model and the transcript get it.
import { json, type Engine } from "../addon.js";
import type { Block, PluginApi } from "./host.js";
import { sessionOf, workspaceOf } from "./runs.js";
import { gather, mapStrings, type Gathered } from "./strings.js";

/** The host discards a result with a longer block, and placeholders can be longer than their values. */
const BLOCK_LENGTH = 100_000;
/** Details that the host routes media by. */
const MEDIA_DETAILS = /^(media|mediaUrls?|data)$/;

const textsOf = (content: Block[]): Gathered<Block[], string> =>
  gather((visit) =>
    content.map((block) => (typeof block.text === "string" ? { ...block, text: visit(block.text, "") } : block)),
  );

const stringsOf = (details: unknown): Gathered<unknown, string> =>
  gather((visit) => mapStrings(details, visit, MEDIA_DETAILS));

function split(block: Block): Block[] {
  if (block.text === undefined || block.text.length <= BLOCK_LENGTH) return [block];
  const end = block.text.lastIndexOf("\n", BLOCK_LENGTH - 1) + 1 || BLOCK_LENGTH;
  return [{ ...block, text: block.text.slice(0, end) }, ...split({ ...block, text: block.text.slice(end) })];
}

export function registerResultHooks(api: PluginApi, engine: () => Engine): void {
  api.registerAgentToolResultMiddleware(
    async ({ toolName, toolCallId, args, result }, context) => {
      const { texts, rebuild } = textsOf(result.content);
      const { changes, note, dropDetails } = await engine().filterResult({
        session: sessionOf(context),
        callId: toolCallId,
        tool: toolName,
        arguments: json(args),
        cwd: workspaceOf(api, context),
        content: texts,
        details: stringsOf(result.details).texts,
      });
      const content = [...rebuild(changes).flatMap(split), ...(note ? [{ type: "text", text: note }] : [])];
      return { result: dropDetails ? { content, details: {} } : { ...result, content } };
    },
    { runtimes: ["openclaw", "codex"] },
  );

  api.on("tool_result_persist", ({ toolCallId = "", message }) => {
    try {
      const { texts, rebuild } = stringsOf(message.details);
      const { changes } = engine().filterStoredResult({ callId: toolCallId, details: texts });
      return { message: { ...message, details: rebuild(changes) } };
    } catch {
      // The host would store the details as they are if this threw.
      return { message: { ...message, details: undefined } };
    }
  });
}
