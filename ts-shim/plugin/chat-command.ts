// `/fogclaw …`
import { setTimeout as sleep } from "node:timers/promises";
import { withoutNulls, type Engine, type Run } from "../addon.js";
import { messageOf, sdk, type CommandContext, type PluginApi } from "./host.js";
import { describeRun } from "./runs.js";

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

function describeSender(api: PluginApi, context: CommandContext): Run {
  const { channel, from, to, gatewayClientScopes } = context;
  const run = describeRun(
    api,
    context,
    context.senderIsOwner || gatewayClientScopes?.includes("operator.admin") === true,
  );
  // A channel's own commands run in a session of the sender's, also when they are typed in a group.
  const inGroup = [from, to].some((address) => /(^|:)(group|channel|room|topic):|@g\.us$/.test(address ?? ""));
  return { ...run, direct: run.direct && !inGroup, chat: withoutNulls({ channel, id: from }) };
}

export function registerChatCommand(api: PluginApi, engine: () => Engine): void {
  api.registerCommand({
    name: "fogclaw",
    description: "FogClaw: status, last, show, hide, allow, approvals, find, hold and more (send help)",
    acceptsArgs: true,
    requireAuth: true,
    // With this, the host lets only the owner or an administrator through.
    requiredScopes: ["operator.admin"],
    async handler(context) {
      try {
        const { text, reset } = await engine().runOwnerCommand({
          run: describeSender(api, context),
          words: context.args ?? "",
        });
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
