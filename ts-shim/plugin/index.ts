import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { addon, json, type Engine, type RuntimeProxy } from "../addon.js";
import { registerProvider } from "../provider/index.js";
import { Gate } from "../runtimes/gate.js";
import { registerRuntimes } from "../runtimes/index.js";
import { registerChatCommand } from "./chat-command.js";
import { registerCommands } from "./commands.js";
import { messageOf, type PluginApi } from "./host.js";
import { registerOutboundGate } from "./outbound.js";
import { registerPromptHooks } from "./prompt.js";
import { registerRetention } from "./retention.js";
import { headless } from "./runs.js";
import { Shared } from "./shared.js";
import { registerStopHooks } from "./stop.js";
import { registerToolPolicy } from "./tool-policy.js";
import { registerResultHooks } from "./tool-results.js";
import { registerTools } from "./tools.js";
import { trial } from "./trial.js";

/** By state folder. What an engine remembers of a conversation would be lost each time the host loads the plugin. */
const engines = new Shared<{ engine: Engine; settings: string }>("engines");
/** By state folder. A runtime that is running has its address. */
const proxies = new Shared<{ proxy: RuntimeProxy; settings: string }>("proxies");

const plugin = {
  id: "fogclaw",
  name: "FogClaw",
  description:
    "Keeps personal data and secrets from cloud models, guards destructive tool calls, and keeps sensitive sessions local",
  register(host: unknown): void {
    const api = host as PluginApi;
    if (api.registrationMode !== "cli-metadata" && !("registerTrustedToolPolicy" in api)) {
      const advice = "Update it to 2026.9.6, or build the guardian into a source checkout with install.sh.";
      return (host as PluginApi).logger.error(`FogClaw is off: this OpenClaw is too old for the plugin. ${advice}`);
    }
    registerCommands(api);
    if (api.registrationMode === "cli-metadata") return;

    // References to fogclaw/… must resolve even while the protection is switched off.
    if ((api.pluginConfig as { enabled?: unknown } | undefined)?.enabled === false) {
      registerProvider(api);
      return registerRuntimes(api);
    }

    // With wrong settings everything is still registered, and each use of the engine fails closed.
    let opened: Engine | undefined;
    const engine = (): Engine => (opened ??= sharedEngine(api));
    registerProvider(api, engine);
    const proxy = (): RuntimeProxy => sharedProxy(api);
    registerRuntimes(api, new Gate(api, engine, proxy));
    registerPromptHooks(api, engine, proxy);
    registerStopHooks(api, engine);
    registerRetention(api, engine);
    registerToolPolicy(api, engine);
    registerResultHooks(api, engine);
    registerOutboundGate(api, engine);
    registerTools(api, engine);
    registerChatCommand(api, engine);
    if (api.registrationMode === "full") reportState(api, engine);
  },
} as const;
export default plugin;

function sharedEngine(api: PluginApi): Engine {
  const state = trial?.state ?? stateFolder(api);
  const [own, host] = [trial?.settings ?? json(api.pluginConfig), json(api.runtime.config?.current() ?? api.config)];
  const settings = own + host;
  const shared = engines.get(state);
  if (shared?.settings === settings && shared.engine instanceof addon.Engine) return shared.engine;
  const engine = new addon.Engine(own, state, host);
  engines.set(state, { engine, settings });
  return engine;
}

function sharedProxy(api: PluginApi): RuntimeProxy {
  const [state, settings] = [stateFolder(api), json(api.pluginConfig)];
  const shared = proxies.get(state);
  if (shared?.settings === settings) return shared.proxy;
  shared?.proxy.close();
  const proxy = new addon.RuntimeProxy(settings, state);
  proxies.set(state, { proxy, settings });
  return proxy;
}

/** `agent exec` works in a state folder that it deletes afterwards, so there the user's own is looked for. */
function stateFolder({ rootDir, runtime }: PluginApi): string {
  if (!headless) return runtime.state.resolveStateDir();
  for (let folder = rootDir ?? "/"; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "openclaw.json"))) return folder;
  }
  return runtime.state.resolveStateDir({ ...process.env, OPENCLAW_STATE_DIR: undefined });
}

function reportState(api: PluginApi, engine: () => Engine): void {
  try {
    // This starts loading the NER model, without waiting for it.
    const warning = engine().modelWarning();
    if (warning) api.logger.warn(warning);
  } catch (error) {
    api.logger.error(`${messageOf(error)} Until that is fixed, no model request or message is sent.`);
  }
}
