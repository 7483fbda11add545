export const stripInboundMetadata = (text: string): string =>
  text.replace(/^.*\(untrusted.*\):\n```json\n[^]*?\n```\s*/, "");
