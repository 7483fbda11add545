export type AnyAgentTool = { name: string; execute(id: string, params: unknown): Promise<unknown> };
