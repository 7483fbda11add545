// The FogClaw addon, which rates and judges every call, and the risk levels that plugins declare to it.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { normalizeToolName } from "../agents/tool-policy.js";
import { resolveStateDir } from "../config/paths.js";
import type { OpenClawConfig } from "../config/types.openclaw.js";
import { RiskLevelSchema, type Addon, type Engine, type RiskLevel } from "./guardian-types.js";

const ADDON = path.join(".clawguard", "fogclaw.node");

const declaredLevels = new Map<string, RiskLevel | undefined>();
let current: { key: string; engine: Engine } | undefined;

/** A plugin in plain JavaScript can give any value. One that is no level leaves its tool unknown, and so destructive. */
export function registerToolRiskLevel(toolName: string, level: RiskLevel | undefined): void {
  declaredLevels.set(normalizeToolName(toolName), RiskLevelSchema.safeParse(level).data);
}

export function declaredRiskLevel(toolName: string): RiskLevel | undefined {
  return declaredLevels.get(toolName);
}

/** Walks up, because this code runs from `src/security` and from bundles at several depths of `dist`. */
export function findAddon(folder: string): string {
  const file = path.join(folder, ADDON);
  if (existsSync(file)) {
    return file;
  }
  if (path.dirname(folder) === folder) {
    throw new Error(`ClawGuard's addon ${ADDON} is missing. Run FogClaw's installer on this checkout again.`);
  }
  return findAddon(path.dirname(folder));
}

/** The addon takes a member that is missing, and none that is `null`. */
export function withoutNulls<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, member: unknown) => member ?? undefined)) as T;
}

export function guardianEngine(config: OpenClawConfig | undefined): Engine {
  const settings = JSON.stringify({ model: "none", guardian: config?.safety?.guardian });
  const stateDir = resolveStateDir();
  const key = JSON.stringify([settings, stateDir]);
  if (current?.key !== key) {
    const file = findAddon(path.dirname(fileURLToPath(import.meta.url)));
    const addon = createRequire(import.meta.url)(file) as Addon;
    current = { key, engine: new addon.Engine(settings, stateDir) };
  }
  return current.engine;
}
