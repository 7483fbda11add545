// `/fogclaw …`
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "../addon.js";
import { messageOf, sdk, type PluginApi } from "./host.js";
import { sessionOf } from "./runs.js";

/** The host refuses a reset while this command is being handled, so it follows the reply. */
async function startAfresh(key: string | undefined): Promise<void> {
  await sleep(200);
  type Gateway = {
    callGatewayFromCli(method: string, options: object, params: object, extra: object): Promise<unknown>;
  };
  const gateway = await sdk<Gateway>("gateway-runtime");
  await gateway.callGatewayFromCli(
    "sessions.reset",
    { json: true, timeout: "30000" },
    { key, reason: "new" },
    { scopes: ["operator.admin"], progress: false },
  );
}

export function registerChatCommand(api: PluginApi, engine: () => Engine): void {
  api.registerCommand({
    name: "fogclaw",
    description: "FogClaw: status, hold, resume, cloud, requests, approve or deny",
    acceptsArgs: true,
    requireAuth: true,
    // With this, the host lets only the owner or an administrator through.
    requiredScopes: ["operator.admin"],
    async handler(context) {
      try {
        const { text, reset } = await engine().runOwnerCommand(sessionOf(context), context.args ?? "");
        if (reset)
          startAfresh(context.sessionKey).catch((error) =>
            api.logger.error(`FogClaw could not reset the session; send /new. ${messageOf(error)}`),
          );
        return { text };
      } catch (error) {
        return { text: messageOf(error) };
      }
    },
  });
}
