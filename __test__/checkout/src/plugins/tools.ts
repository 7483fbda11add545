import type { AnyAgentTool } from "../agents/tools/common.js";
import type { OpenClawConfig } from "../config/types.openclaw.js";
import { createSubsystemLogger } from "../logging/subsystem.js";
import { loadPlugins, type PluginToolRegistration } from "./registry.js";

export function resolvePluginTools({ context }: { context: { config: OpenClawConfig } }): AnyAgentTool[] {
  const pluginToolMeta = new Map<AnyAgentTool, PluginToolRegistration>();
  for (const entry of loadPlugins(context.config.plugins?.load.paths ?? [])) {
    for (const tool of entry.factory()) {
      if (pluginToolMeta.has(tool)) createSubsystemLogger("plugins").error(`${tool.name} is registered twice`);
      pluginToolMeta.set(tool, entry);
    }
  }
  return [...pluginToolMeta.keys()];
}
