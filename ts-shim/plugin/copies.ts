// What we have added to the host's own objects outlasts the copy of the plugin that added it, so it asks for a live one.
import { addon, json } from "../addon.js";
import { hostLibrary, type HostConfig, type PluginApi } from "./host.js";
import { everywhere } from "./shared.js";

let snapshots: { getRuntimeConfigSnapshot(): HostConfig | null } | undefined;

export const currentConfig = (): HostConfig | null =>
  (snapshots ??= hostLibrary<NonNullable<typeof snapshots>>("./runtime-config-snapshot.js")).getRuntimeConfigSnapshot();

/** Between two copies, the settings tell whether another will come. */
function isOn(): boolean {
  const config = currentConfig();
  return config === null || addon.isSwitchedOn(json(config));
}

export function reloading(): never {
  throw new Error("FogClaw is being loaded again. Try once more.");
}

/** One part of each loaded copy. It is missing while FogClaw is switched off. */
export class Copies<Part> {
  /** A `lasting` copy lives as long as the gateway's settings do. */
  readonly #live: Set<{ part?: Part; lasting: boolean }>;

  constructor(name: string) {
    this.#live = everywhere(`copies.${name}`, () => new Set());
  }

  add(api: PluginApi, part: Part | undefined): void {
    const copy = { part, lasting: api.registrationMode === "full" };
    this.#live.add(copy);
    api.lifecycle?.onDispose?.(() => this.#live.delete(copy));
  }

  /** `meanwhile` stands in for a copy that is still to come. */
  current(meanwhile: () => Part): Part | undefined {
    const live = [...this.#live];
    const copy = live.findLast(({ lasting }) => lasting) ?? live.at(-1);
    if (copy) return copy.part;
    return isOn() ? meanwhile() : undefined;
  }
}
