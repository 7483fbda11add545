export function normalizeToolName(name: string): string {
  const lower = name.trim().toLowerCase();
  return lower === "bash" ? "exec" : lower;
}
