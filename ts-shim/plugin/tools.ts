// The agent's tools: for scanning and cleaning a text, and for asking to see a value.
import { json, type Engine } from "../addon.js";
import type { PluginApi } from "./host.js";
import { sessionOf } from "./runs.js";

const string = (description: string, choices?: string[]): object => ({
  type: "string",
  description,
  ...(choices && { enum: choices }),
});
const strings = (description: string): object => ({ type: "array", items: { type: "string" }, description });

const TEXT = {
  text: string("The text to look at"),
  custom_labels: strings('Further kinds of entity to look for, such as "project code name"'),
};
const STRATEGY = { strategy: string("What stands in a value's place", ["token", "mask", "hash"]) };

const INSPECTIONS: [name: string, description: string, properties: object][] = [
  ["scan", "Find personal data and secrets in a text. Returns labels, positions and confidence, but no value.", TEXT],
  ["preview", "Show what FogClaw's policy would block, warn of and redact in a text.", { ...TEXT, ...STRATEGY }],
  [
    "redact",
    "Remove personal data and secrets from a text for good: its placeholders are never restored, so it is safe to save or share.",
    { ...TEXT, ...STRATEGY },
  ],
];

const REQUESTS: [name: string, description: string, properties: object, required: string[]][] = [
  [
    "shape",
    "Learn about the values behind placeholders without seeing them: length, kinds and pattern of characters, whether each is valid, and whether two share a mail domain or a subnet. Use it to debug code that fails on them.",
    { placeholders: strings("Up to 20, such as [EMAIL_1]") },
    ["placeholders"],
  ],
  [
    "request_access",
    "Ask the owner to let you see the real value behind a placeholder. Only for when you must reason about the value itself: files, replies and tool calls get it without this.",
    {
      placeholder: string("Such as [EMAIL_1]"),
      entity_type: string("Its label, such as EMAIL"),
      reason: string("Why the placeholder will not do. The owner reads this"),
      context: string("The text around it"),
    },
    ["placeholder", "entity_type", "reason"],
  ],
  [
    "requests",
    "List this session's requests to see a value. An approved one has the value.",
    { status: string("Only these", ["pending", "approved", "denied", "follow_up"]) },
    [],
  ],
  [
    "resolve",
    "Answer requests to see a value. With approve, the owner is asked, and only their yes reveals it.",
    {
      request_id: string("One request"),
      request_ids: strings("Several requests"),
      action: string("What to do", ["approve", "deny", "follow_up"]),
      message: string("The reason for a denial, or the question of a follow-up"),
    },
    ["action"],
  ],
];

export function registerTools(api: PluginApi, engine: () => Engine): void {
  const inspections = INSPECTIONS.map((tool): (typeof REQUESTS)[number] => [...tool, ["text"]]);
  for (const [verb, description, properties, required] of [...inspections, ...REQUESTS]) {
    const name = `fogclaw_${verb}`;
    api.registerTool(
      (context) => ({
        name,
        label: `FogClaw ${verb.replace("_", " ")}`,
        description,
        parameters: { type: "object", properties, required },
        async execute(_id, params) {
          const text = await engine().runOwnTool({
            session: sessionOf(context),
            tool: name,
            params: json(params ?? {}),
          });
          return { content: [{ type: "text", text }], details: JSON.parse(text) };
        },
      }),
      { name },
    );
  }
}
