/** A model's summary. OpenClaw's compaction insists on these sections, and on two words of the latest request. */
export function summary(decisions) {
  const rest = ["Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers"];
  return { text: [`## Decisions\n${decisions}`, ...rest.map((heading) => `## ${heading}\nNone.`)].join("\n\n") };
}
