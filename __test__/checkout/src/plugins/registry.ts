import { createRequire } from "node:module";
import type { AnyAgentTool } from "../agents/tools/common.js";
import { resolveUserPath } from "../config/paths.js";
import { getGlobalHookRunner, type Hook } from "./hook-runner-global.js";
import type { OpenClawPluginToolOptions } from "./types.js";

export type PluginToolRegistration = {
  factory: () => AnyAgentTool[];
  opts?: OpenClawPluginToolOptions;
};

export function loadPlugins(files: string[]): PluginToolRegistration[] {
  const registry = { tools: [] as PluginToolRegistration[] };
  function registerTool(tool: AnyAgentTool | (() => AnyAgentTool[]), opts?: OpenClawPluginToolOptions): void {
    registry.tools.push({
      factory: typeof tool === "function" ? tool : () => [tool],
      opts,
    });
  }
  const on = (_event: string, hook: Hook) => getGlobalHookRunner().push(hook);
  for (const file of files) createRequire(import.meta.url)(resolveUserPath(file)).register({ registerTool, on });
  return registry.tools;
}
