// The hooks at the start of a run.
import { addon, type Engine } from "../addon.js";
import { isIntercepted } from "../provider/intercept.js";
import { messageOf, type AgentContext, type PluginApi } from "./host.js";
import { describeRun, failedRuns, noteTrace, runs } from "./runs.js";
import { Shared } from "./shared.js";

/** By channel and sender. The host says who is the owner only when a run starts. */
const owners = new Shared<boolean>("owners");

const isOwnRuntime = (context: AgentContext): boolean => "activeProjectKeys" in context;

export function registerPromptHooks(api: PluginApi, engine: () => Engine): void {
  // A message sent in mid-run starts no run of its own.
  api.on("before_dispatch", ({ content }, { sessionKey, channelId, senderId }) => {
    if (sessionKey) engine().rememberMessage(sessionKey, content);
    if (owners.get(`${channelId} ${senderId}`))
      engine().hear(describeRun(api, { sessionKey }, true), undefined, content);
    return noteTrace(sessionKey);
  });

  api.on("before_prompt_build", async (event, context) => ({
    // The provider adds the same lines itself, also where no hook fires.
    appendSystemContext: isOwnRuntime(context) ? undefined : addon.GUIDANCE,
    prependContext: (await engine().notice(event.prompt)) ?? undefined,
  }));

  api.on("before_agent_run", async (event, context) => {
    try {
      const failed = failedRuns.get(context.runId);
      if (failed) throw new Error(failed);
      const run = describeRun(api, context, event.senderIsOwner === true);
      // Once in a process: from then on, each request has shown the addon the history.
      if (!runs.get(context.sessionId)) await engine().reserve(run.session, JSON.stringify(event.messages ?? []));
      const [wrapped, model] = [isOwnRuntime(context), `${context.modelProviderId}/${context.modelId}`];
      if (wrapped && !isIntercepted(context.modelProviderId)) throw new Error(addon.notWrapped(model));
      const { refusal, reveals } = await engine().admit(run, event.prompt, wrapped ? undefined : model);
      const warning = engine().modelWarning();
      if (warning) api.logger.warn(warning);
      if (refusal) return { outcome: "block", reason: refusal, message: refusal, category: "pii" };
      engine().hear(run, context.runId, event.prompt);
      if (context.senderId) owners.set(`${context.channel} ${context.senderId}`, run.senderIsOwner);
      const known = { run, reveals, wrapped, cwd: context.workspaceDir };
      for (const name of [context.runId, context.sessionId, context.sessionKey]) runs.set(name, known);
      return { outcome: "pass" };
    } catch (error) {
      return { outcome: "block", reason: messageOf(error), message: messageOf(error) };
    }
  });
}
