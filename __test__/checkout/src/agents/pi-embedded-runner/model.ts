import type { OpenClawConfig } from "../../config/types.openclaw.js";

export type Model = { provider: string; id: string; api: string; baseUrl: string };

export function resolveModel(
  provider: string,
  id: string,
  _agentDir?: string,
  config?: OpenClawConfig,
): { model?: Model; error?: string } {
  const listed = config?.models?.providers?.[provider];
  if (!listed?.models.some((model) => model.id === id)) return { error: `Unknown model: ${provider}/${id}` };
  return { model: { provider, id, api: listed.api, baseUrl: listed.baseUrl } };
}
