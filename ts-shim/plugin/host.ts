// The parts of OpenClaw 2026.9.6's plugin API that we use. The package must build and load without OpenClaw.
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

export type HostConfig = Record<string, unknown>;

export interface Block {
  type: string;
  text?: string;
  [member: string]: unknown;
}

export interface AgentContext {
  runId?: string;
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  workspaceDir?: string;
  modelProviderId?: string;
  modelId?: string;
  channel?: string;
  chatId?: string;
  senderId?: string;
  trigger?: string;
  /** Only OpenClaw's own runtime gives this. */
  activeProjectKeys?: string[];
  inputProvenance?: { kind: string; sourceSessionKey?: string };
}

export interface RunStart {
  prompt: string;
  systemPrompt?: string;
  messages?: unknown[];
  senderIsOwner?: boolean;
}

export interface ToolContext extends AgentContext {
  requester?: { senderIsOwner?: boolean };
}

export interface CommandContext extends AgentContext {
  args?: string;
  from?: string;
  to?: string;
  senderIsOwner?: boolean;
  gatewayClientScopes?: string[];
}

export interface MessageContext {
  channelId?: string;
  conversationId?: string;
  senderId?: string;
  sessionKey?: string;
  runId?: string;
}

export interface ToolEvent {
  toolName: string;
  params: Record<string, unknown>;
  toolKind?: string;
  toolCallId?: string;
}

export interface ToolDecision {
  params?: Record<string, unknown>;
  block?: boolean;
  blockReason?: string;
  requireApproval?: {
    pluginId: string;
    title: string;
    description: string;
    severity: "warning" | "critical";
    allowedDecisions: string[];
    timeoutReason?: string;
    onResolution(decision: string): Promise<void>;
  };
}

export interface ToolResult {
  content: Block[];
  details?: unknown;
}

export interface Tool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  execute(id: string, params: Record<string, unknown>): Promise<ToolResult>;
}

export interface SessionEntry {
  sessionId?: string;
  chatType?: string;
  spawnedBy?: string;
  parentSessionKey?: string;
  forkedFromParent?: boolean;
  forkSource?: { sessionKey?: string };
}

/** A command of the `commander` package. */
export interface Command {
  command(name: string): Command;
  description(text: string): Command;
  option(flags: string, help: string): Command;
  helpOption(offered: false): Command;
  allowUnknownOption(): Command;
  action<Options>(run: (options: Options) => Promise<void>): Command;
}

interface Hooks {
  gateway_start: [];
  gateway_stop: [];
  agent_end: [];
  before_dispatch: [{ content: string; isGroup?: boolean }, MessageContext];
  message_received: [{ content: string }, MessageContext];
  before_model_resolve: [unknown, AgentContext];
  before_prompt_build: [{ prompt: string }, AgentContext];
  before_agent_run: [RunStart, AgentContext];
  session_end: [{ sessionId: string; sessionKey?: string; reason?: string }, AgentContext];
  tool_result_persist: [{ toolCallId?: string; message: ToolResult }, AgentContext];
  message_sending: [{ to: string; content: string }, MessageContext];
  reply_payload_sending: [{ payload: Record<string, unknown> }, MessageContext];
}

interface AgentEventSubscription {
  id: string;
  streams: string[];
  handle(event: { runId: string; sessionKey?: string; data: Record<string, unknown> }): Promise<void>;
}

export interface PluginApi {
  agent?: { events: { registerAgentEventSubscription(subscription: AgentEventSubscription): void } };
  config: HostConfig;
  pluginConfig?: unknown;
  registrationMode?: string;
  rootDir?: string;
  lifecycle?: { onDispose?(cleanup: () => unknown): void };
  logger: { info(message: string): void; warn(message: string): void; error(message: string): void };
  runtime: {
    config?: { current(): HostConfig };
    state: { resolveStateDir(env?: NodeJS.ProcessEnv): string };
    agent: {
      resolveAgentDir(config: HostConfig, agentId?: string): string;
      resolveAgentWorkspaceDir(config: HostConfig, agentId?: string): string;
      session: { getSessionEntry(names: { agentId?: string; sessionKey: string }): SessionEntry | undefined };
    };
  };
  on<Name extends keyof Hooks>(
    name: Name,
    handler: (...args: Hooks[Name]) => unknown,
    options?: { priority: number },
  ): void;
  registerProvider(provider: object): void;
  registerTool(factory: (context: AgentContext) => Tool, options: { name: string }): void;
  registerTrustedToolPolicy(policy: {
    id: string;
    description: string;
    evaluate(event: ToolEvent, context: ToolContext): Promise<ToolDecision | undefined>;
  }): void;
  registerAgentToolResultMiddleware(
    handler: (
      event: { toolName: string; toolCallId: string; args: Record<string, unknown>; result: ToolResult },
      context: AgentContext,
    ) => Promise<{ result: ToolResult }>,
    options: { runtimes: string[] },
  ): void;
  registerCommand(command: {
    name: string;
    description: string;
    acceptsArgs: boolean;
    requireAuth: boolean;
    requiredScopes: string[];
    handler(context: CommandContext): Promise<{ text: string }>;
  }): void;
  registerCli(registrar: (context: { program: Command; workspaceDir?: string }) => void, options: object): void;
}

/** The host resolves each `import` anew, at a cost that shows in a turn. */
const imported = new Map<string, Promise<unknown>>();

/** A module of the host's plugin SDK. */
export function sdk<Module>(name: string): Promise<Module> {
  if (!imported.has(name)) imported.set(name, import(`openclaw/plugin-sdk/${name}`));
  return imported.get(name) as Promise<Module>;
}

let sdkEntry: string | undefined;

/** A module as the host's SDK would name it. An `import` would get us a copy without the host's network policy. */
export function hostLibrary<Module>(name: string): Module {
  return createRequire((sdkEntry ??= import.meta.resolve("openclaw/plugin-sdk/llm")))(name);
}

/** A function that the SDK does not export, from the host's bundle. Its files and exports have generated names. */
export function hostInternal<Signature>(file: string, name: string): Signature {
  const bundle = new URL("..", import.meta.resolve("openclaw/plugin-sdk/llm"));
  const files = readdirSync(bundle).filter((each) => each.startsWith(`${file}-`) && each.endsWith(".mjs"));
  const exported = files.flatMap((each) => Object.values(hostLibrary<object>(`../${each}`)));
  const found = exported.find((each) => typeof each === "function" && each.name === name);
  if (!found) throw new Error(`FogClaw does not work with this OpenClaw, which has no ${name}. Update FogClaw.`);
  return found;
}

/** The script behind the `openclaw` command. */
export function hostProgram(): string {
  return fileURLToPath(new URL("../../openclaw.mjs", import.meta.resolve("openclaw/plugin-sdk/llm")));
}

export interface PluginRegistry {
  providers: { provider: { id: string; hookAliases?: string[] } }[];
  toolMetadata?: { metadata: { toolName: string; risk?: string } }[];
}

/** What the plugins of the current run have registered. */
export async function scopedRegistry(): Promise<PluginRegistry | undefined> {
  type Runtime = { getPluginRuntimeGatewayRequestScope(): { pluginRegistry?: PluginRegistry } | undefined };
  return (await sdk<Runtime>("plugin-runtime")).getPluginRuntimeGatewayRequestScope()?.pluginRegistry;
}

/** For a command, which has no runtime to ask. */
export async function stateFolder(): Promise<string> {
  return (await sdk<{ resolveStateDir(): string }>("state-paths")).resolveStateDir();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
