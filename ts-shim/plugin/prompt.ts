// The hooks at the start of a run.
import { addon, json, type Engine, type Run, type RuntimeProxy } from "../addon.js";
import { isIntercepted } from "../provider/intercept.js";
import { messageOf, type AgentContext, type MessageContext, type PluginApi, type RunStart } from "./host.js";
import { describeRun, failedRuns, noteTrace, PROXIED, runs, type KnownRun } from "./runs.js";
import { Shared } from "./shared.js";

/** By channel and sender. The host says who is the owner only when a run starts. */
const owners = new Shared<boolean>("owners");

const isOwnRuntime = (context: AgentContext): boolean => "activeProjectKeys" in context;

export const describeMessage = (api: PluginApi, { sessionKey, channelId, senderId }: MessageContext): Run =>
  describeRun(api, { sessionKey }, owners.get(`${channelId} ${senderId}`) === true);

export function registerPromptHooks(api: PluginApi, engine: () => Engine, proxy: () => RuntimeProxy): void {
  // A message sent in mid-run starts no run of its own.
  api.on("before_dispatch", ({ content }, context) => {
    const run = describeMessage(api, context);
    // A failure to store it fails the next step.
    engine()
      .recordMessage({ run, text: content })
      .catch(() => {});
    return noteTrace(context.sessionKey);
  });

  api.on("before_prompt_build", async (event, context) => ({
    // In the host's own runtime the engine adds the guidance, and in another the proxy does.
    appendSystemContext: isOwnRuntime(context) || !context.sessionId ? undefined : addon.sessionLine(context.sessionId),
    prependContext: (await engine().noticeFor(event.prompt)) ?? undefined,
  }));

  api.on("before_agent_run", async (event, context) => {
    try {
      const { modelProviderId: provider, modelId } = context;
      const isOwn = isOwnRuntime(context);
      if (isOwn && !isIntercepted(provider)) throw new Error(addon.unprotectedCall(`${provider}/${modelId}`));
      if (!isOwn && !event.systemPrompt?.includes(PROXIED)) addon.checkRuntime(undefined, json(null));
      const refusal = await admit(api, engine(), event, context, isOwn ? {} : { proxy: proxy() });
      return refusal ? { outcome: "block", reason: refusal, message: refusal, category: "pii" } : { outcome: "pass" };
    } catch (error) {
      return { outcome: "block", reason: messageOf(error), message: messageOf(error) };
    }
  });
}

/** Returns why a run must not start. `elsewhere` is for one that another program carries out. */
export async function admit(
  api: PluginApi,
  engine: Engine,
  start: RunStart,
  context: AgentContext,
  elsewhere: Pick<KnownRun, "proxy" | "inHarness">,
): Promise<string | undefined> {
  const failed = failedRuns.get(context.runId);
  if (failed) throw new Error(failed);
  const run = describeRun(api, context, start.senderIsOwner === true);
  const { refusal, reveals, warning } = await engine.checkPrompt({
    run,
    runId: context.runId,
    text: start.prompt,
    // Once in a process: from then on, each request has shown the engine the history.
    history: runs.get(context.sessionId) ? undefined : JSON.stringify(start.messages ?? []),
  });
  if (warning) api.logger.warn(warning);
  if (refusal) return refusal;
  if (context.senderId) owners.set(`${context.channel} ${context.senderId}`, run.senderIsOwner);
  const known = { run, reveals, ...elsewhere, cwd: context.workspaceDir };
  for (const name of [context.runId, context.sessionId, context.sessionKey]) runs.set(name, known);
  elsewhere.proxy?.admit(run, reveals);
  return undefined;
}
