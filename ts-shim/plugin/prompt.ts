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
    const run = describeRun(api, { sessionKey }, owners.get(`${channelId} ${senderId}`) === true);
    // A failure to store it fails the next step.
    engine()
      .recordMessage({ run, text: content })
      .catch(() => {});
    return noteTrace(sessionKey);
  });

  api.on("before_prompt_build", async (event, context) => ({
    // In the host's own runtime the engine adds the same lines, also where no hook fires.
    appendSystemContext: isOwnRuntime(context) ? undefined : addon.GUIDANCE,
    prependContext: (await engine().noticeFor(event.prompt)) ?? undefined,
  }));

  api.on("before_agent_run", async (event, context) => {
    try {
      const [wrapped, model] = [isOwnRuntime(context), `${context.modelProviderId}/${context.modelId}`];
      const failed = failedRuns.get(context.runId);
      if (failed) throw new Error(failed);
      if (wrapped && !isIntercepted(context.modelProviderId)) throw new Error(addon.unprotectedCall(model));
      const run = describeRun(api, context, event.senderIsOwner === true);
      const { refusal, reveals, warning } = await engine().checkPrompt({
        run,
        runId: context.runId,
        text: event.prompt,
        // Once in a process: from then on, each request has shown the engine the history.
        history: runs.get(context.sessionId) ? undefined : JSON.stringify(event.messages ?? []),
        modelElsewhere: wrapped ? undefined : model,
      });
      if (warning) api.logger.warn(warning);
      if (refusal) return { outcome: "block", reason: refusal, message: refusal, category: "pii" };
      if (context.senderId) owners.set(`${context.channel} ${context.senderId}`, run.senderIsOwner);
      const known = { run, reveals, wrapped, cwd: context.workspaceDir };
      for (const name of [context.runId, context.sessionId, context.sessionKey]) runs.set(name, known);
      return { outcome: "pass" };
    } catch (error) {
      return { outcome: "block", reason: messageOf(error), message: messageOf(error) };
    }
  });
}
