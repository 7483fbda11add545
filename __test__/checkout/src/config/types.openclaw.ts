import type { MemoryConfig } from "./sections.js";

type Provider = { api: string; baseUrl: string; apiKey?: string; models: { id: string }[] };

export type OpenClawConfig = {
  models?: { providers?: Record<string, Provider> };
  plugins?: { load: { paths: string[] } };
  session?: { store?: string };
  memory?: MemoryConfig;
};
