// A program that the host starts for each session, such as Claude Code.
import { addon } from "../addon.js";
import { PROXIED } from "../plugin/runs.js";
import { gateFor } from "./gate.js";

export interface CliBackend {
  id: string;
  transformSystemPrompt?(context: { systemPrompt: string }): string | null | undefined;
  prepareExecution?(context: object): Promise<{ env?: object } | null | undefined>;
  resolveExecutionArgs?(context: { baseArgs: string[] }): string[] | null | undefined;
}

export function guardBackend(backend: CliBackend): void {
  const { id, transformSystemPrompt, prepareExecution, resolveExecutionArgs } = backend;
  backend.transformSystemPrompt = (context) => {
    const own = transformSystemPrompt?.(context) ?? context.systemPrompt;
    return gateFor(id) ? `${own}\n${PROXIED}` : own;
  };
  backend.prepareExecution = async (context) => {
    const gate = gateFor(id);
    const own = await prepareExecution?.(context);
    if (!gate) return own;
    return { ...own, env: { ...own?.env, NO_PROXY: addon.noProxy(), no_proxy: addon.noProxy() } };
  };
  backend.resolveExecutionArgs = (context) => {
    const args = resolveExecutionArgs?.(context);
    const proxy = gateFor(id)?.proxy();
    return proxy ? proxy.claudeArgs(args ?? context.baseArgs) : args;
  };
}
