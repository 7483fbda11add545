// Loads the native addon, whose types are generated into native.d.ts.
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type * as Native from "./native.js";
import { platform } from "./platform.js";

export type * from "./native.js";
type Addon = typeof Native;

function load(): Addon {
  const require = createRequire(import.meta.url);
  const built = fileURLToPath(new URL(`fogclaw.${platform()}.node`, import.meta.url));
  try {
    const file = existsSync(built) ? built : require.resolve(`@datafog/fogclaw-${platform()}`);
    // The host loads a copy of the plugin several times. With one addon for all, the NER model is loaded once.
    const build = `${require("../package.json").version} ${statSync(file).size}`;
    return ((globalThis as Record<symbol, Addon | undefined>)[Symbol.for(`fogclaw.addon ${build}`)] ??= require(file));
  } catch (cause) {
    const advice = "Build it with `npm run build` in a clone, which needs Rust.";
    const error = new Error(`FogClaw's addon for ${platform()} cannot be loaded. ${advice}`, { cause });
    // Each use fails, and not the import: the host would go on without a plugin that does not load.
    return new Proxy({} as Addon, {
      get() {
        throw error;
      },
    });
  }
}

export const addon: Addon = load();

/** More than the addon lets a tool call have, so no call runs with a part left out. */
export const MAX_DEPTH = 100;
export const TOO_DEEP = "[left out by FogClaw: nested too deeply]";

/** JSON text for the addon, without what is deep enough to overflow a stack, and with no lone surrogate. */
export function json(value: unknown): Native.Json {
  const depths = new Map<unknown, number>();
  function bounded(this: unknown, _key: string, member: unknown): unknown {
    if (typeof member === "string") return member.toWellFormed();
    if (typeof member !== "object" || member === null) return member;
    const depth = (depths.get(this) ?? 0) + 1;
    depths.set(member, depth);
    return depth > MAX_DEPTH ? TOO_DEEP : member;
  }
  return JSON.stringify(value ?? null, bounded);
}

/** The addon takes a member that is missing, and none that is `null`. */
export function withoutNulls<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, member) => member ?? undefined));
}
