// A wrapped model's thinking levels. The host would take them from its catalog, and asks before it has the model prepared.
import { addon, json } from "../addon.js";
import type { HostConfig } from "../plugin/host.js";
import { Shared } from "../plugin/shared.js";
import { release } from "./lease.js";
import { asReal, prepare, preparedModel, type RealModel } from "./real-model.js";

const profiles = new Shared<object>("thinking-profiles");

function profileOf(real: RealModel): object {
  const { reasoning, api, compat, params } = real.model;
  const own = real.hooks.resolveThinkingProfile?.(asReal(real, { reasoning, api, compat, params })) as
    object | undefined;
  const levels = reasoning ? ["off", "minimal", "low", "medium", "high"] : ["off"];
  const usual = { levels: levels.map((id) => ({ id })), defaultLevel: reasoning ? "medium" : "off" };
  return { ...usual, ...JSON.parse(json(own)) };
}

export function thinkingProfile(reference: string): object | undefined {
  const real = preparedModel(reference);
  return real ? profileOf(real) : profiles.get(reference);
}

/** Keeps no model: one that was prepared during a reload would keep that reload from ending. */
export async function learnProfiles(config: HostConfig): Promise<void> {
  for (const reference of new Set(addon.prefixedModels(json(config)))) {
    let real: RealModel | undefined;
    try {
      real = await prepare(reference, { config });
      profiles.set(reference, profileOf(real));
    } catch {
      // It shows at the model's first call.
    }
    if (real) await release(real.model);
  }
}
