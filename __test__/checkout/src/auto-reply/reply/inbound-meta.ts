export const buildInboundMetaSystemPrompt = (): string => JSON.stringify({ schema: "openclaw.inbound_meta.v1" });
