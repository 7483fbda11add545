// What the host knows of a tool call, in the form that the addon takes.
import { json, type RiskLevel, type ToolCall } from "../addon.js";
import { scopedRegistry, sdk, type PluginApi, type PluginRegistry, type ToolContext, type ToolEvent } from "./host.js";
import { describeRun, headless, runs, workspaceOf } from "./runs.js";

const LEVELS: Record<string, RiskLevel> = { low: "safe", medium: "mutating", high: "destructive" };

/** What the tool's plugin gave to `registerToolMetadata`. The host keeps that from hooks, so we read its registry. */
async function declaredLevel(tool: string): Promise<RiskLevel | undefined> {
  const scoped = await scopedRegistry();
  const globals = globalThis as Record<symbol, { registry?: PluginRegistry } | undefined>;
  const active = globals[Symbol.for("openclaw.plugins.hook-runner-global-state")]?.registry;
  const entries = [scoped, active].flatMap((registry) => registry?.toolMetadata ?? []);
  return LEVELS[entries.find(({ metadata }) => metadata.toolName === tool)?.metadata.risk ?? ""];
}

async function isSandboxedByHost(api: PluginApi, { agentId, sessionKey }: ToolContext): Promise<boolean> {
  type Sandbox = { resolveSandboxRuntimeStatus(params: object): { sandboxed: boolean } };
  return (await sdk<Sandbox>("sandbox")).resolveSandboxRuntimeStatus({ cfg: api.config, agentId, sessionKey })
    .sandboxed;
}

/** Codex's hook gives a patch as a `command`. */
const paramsOf = ({ toolName, params }: ToolEvent): object =>
  toolName === "apply_patch" && Object.keys(params).join() === "command" ? { input: params.command } : params;

export async function describeCall(
  api: PluginApi,
  event: ToolEvent,
  context: ToolContext,
): Promise<Omit<ToolCall, "fields">> {
  const known = runs.get(context.runId);
  const run = known?.run ?? describeRun(api, context, headless || context.requester?.senderIsOwner === true);
  return {
    run,
    // A call behind tool search has an id such as `tool_search_code:<outer id>:<tool>:1`.
    callId: event.toolCallId?.match(/^tool_search_code:(.+):[^:]+:\d+$/)?.[1] ?? event.toolCallId,
    tool: event.toolName,
    params: json(paramsOf(event)),
    codeMode: event.toolKind === "code_mode_exec",
    reveals: known?.reveals ?? false,
    cwd: workspaceOf(api, context),
    hostSandbox: event.toolName === "exec" && (await isSandboxedByHost(api, context)),
    declared: await declaredLevel(event.toolName),
    // Set by the guardian that install.sh builds into a source checkout.
    guardedElsewhere: Reflect.get(globalThis, Symbol.for("fogclaw.builtInGuardian")) === true,
  };
}
