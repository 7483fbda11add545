// The host takes a bare "stop" for itself, before the hooks that see other messages.
import type { Engine, Run } from "../addon.js";
import type { PluginApi } from "./host.js";
import { describeMessage } from "./prompt.js";
import { runs } from "./runs.js";

export function registerStopHooks(api: PluginApi, engine: () => Engine): void {
  // A failure to store it fails the next step.
  const record = (run: Run, text: string): Promise<void> =>
    engine()
      .recordStop({ run, text })
      .catch(() => {});

  api.on("message_received", ({ content }, context) => record(describeMessage(api, context), content));

  // The web chat fires no hook for it, and only says why the run ended.
  api.agent?.events.registerAgentEventSubscription({
    id: "fogclaw-stop",
    streams: ["lifecycle"],
    async handle({ runId, sessionKey, data }) {
      const known = runs.get(runId) ?? runs.get(sessionKey);
      if (known && data.status === "cancelled" && data.stopReason === "stop") await record(known.run, "stop");
    },
  });
}
