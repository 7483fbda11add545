import type { OpenClawConfig } from "../config/types.openclaw.js";
import type { Model } from "./pi-embedded-runner/model.js";

export async function getApiKeyForModel({
  model,
  cfg,
}: {
  model: Model;
  cfg?: OpenClawConfig;
}): Promise<{ apiKey: string }> {
  const apiKey = cfg?.models?.providers?.[model.provider]?.apiKey;
  if (!apiKey) throw new Error(`No API key for ${model.provider}`);
  return { apiKey };
}
