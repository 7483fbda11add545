export const normalizeMainKey = (): string => "main";
export const isCronSessionKey = (key = ""): boolean => key.split(":")[2] === "cron";
export const isSubagentSessionKey = (key = ""): boolean => key.split(":")[2] === "subagent";
export const parseAgentSessionKey = (key = ""): { agentId?: string } => ({ agentId: key.split(":")[1] });
