export const stripEnvelope = (text: string): string => text.replace(/^\[[^\]]*\d{4}-\d\d-\d\d[^\]]*\] /, "");
export const resolveGatewayMessageChannel = (provider?: string): string | undefined => provider?.toLowerCase();
