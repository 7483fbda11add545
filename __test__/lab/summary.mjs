/** A model's answer to a request for a summary, with the sections that OpenClaw's compaction insists on. */
export function summary(decisions) {
  const rest = ["Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers"];
  return { text: [`## Decisions\n${decisions}`, ...rest.map((heading) => `## ${heading}\nNone.`)].join("\n\n") };
}
