// `openclaw fogclaw …`
import { addon, json } from "../addon.js";
import { doctor } from "./doctor.js";
import { messageOf, stateFolder, type PluginApi } from "./host.js";
import { confirm, setup } from "./setup.js";
import { uninstall } from "./uninstall.js";

const FORWARDED = {
  hide: "Hide a text from now on, in every session",
  allow: "Let a text pass from now on, in every session",
  last: "Print what the last turn hid, restored, blocked and kept local",
  undo: "Take back the latest turn that changed files (also: list, show NUMBER, NUMBER)",
  redo: "Go forward again after an undo",
  show: "Print the value behind a placeholder",
  find: "Print where a person's values are kept, and where they went",
  approve: "Let a call run that the proxy has blocked for your approval",
  approvals: "List the standing approvals, or take one back",
  private: "Teach the router that your last message was private",
  "not-private": "Teach it that the message which made your last session local was not",
  route: "Print whether the router keeps a message local, and why",
  model: "Download the models that find names and topics (pull)",
  audit: "Check the audit trails (verify), or print their records (list)",
  report: "Write one HTML file of what was hidden, blocked and kept local",
};

/** Reports a failure as a line of advice, not as a stack. */
function action<Options>(run: (options: Options) => Promise<void>): (options: Options) => Promise<void> {
  return (options) =>
    run(options).catch((error) => {
      console.error(messageOf(error));
      process.exitCode = 1;
    });
}

/** The addon parses these commands, which the `fogclaw` command has too. */
async function forward(api: PluginApi, words: string[]): Promise<void> {
  const { output, code } = addon.runInHost(words, await stateFolder(), json(api.pluginConfig));
  await new Promise((written) => (code > 1 ? process.stderr : process.stdout).write(output, written));
  process.exitCode = code;
}

interface Forgetting {
  value?: string[];
  session?: string;
  all?: boolean;
  yes?: boolean;
}

async function forget(api: PluginApi, { value, session, all, yes }: Forgetting): Promise<void> {
  if ([value, session, all].filter(Boolean).length > 1) throw new Error("Give one of --value, --session and --all.");
  if (value) return forward(api, ["forget", `--value=${value.join(" ")}`]);
  const question = `Forget the values of ${session ?? "every session"}? Their placeholders can then never be restored.`;
  if (!yes && !(await confirm(question))) return console.log("Nothing was changed.");
  console.log(`Values forgotten: ${addon.forget(await stateFolder(), session)}.`);
  console.log(
    "OpenClaw's transcript may still hold some. They stay hidden from cloud models; to remove them, delete the session.",
  );
}

export function registerCommands(api: PluginApi): void {
  const root = { name: "fogclaw", description: "Set up and check FogClaw", hasSubcommands: true };
  api.registerCli(
    ({ program }) => {
      const fogclaw = program.command(root.name).description(root.description);
      fogclaw
        .command("setup")
        .description("Turn FogClaw on, and say what it cannot protect")
        .option("-y, --yes", "Do not ask before changing openclaw.json")
        .option(
          "--reviewer <model>",
          'Turn the guardian on, with this reviewer: a model, "session" for the agent\'s own, or "none" to ask you',
        )
        .option("--local <model>", "Turn the router on, with this model for sensitive sessions")
        .option("--owner <channel:id...>", "Make this user an owner, as in telegram:123456789")
        .option("--undo", "Take back what setup changed, and keep your own changes")
        .action(action(setup));
      fogclaw
        .command("doctor")
        .description("Check that each protection is in force")
        .option("--json", "Print JSON")
        .action(action(doctor));
      fogclaw
        .command("uninstall")
        .description("Remove FogClaw, and leave an agent that works without it")
        .option("-y, --yes", "Do not ask, and keep the store unless --delete-store is given")
        .option("--delete-store", "Delete the store of hidden values too")
        .action(action(uninstall));
      for (const [name, description] of Object.entries(FORWARDED)) {
        const command = fogclaw.command(`${name} [arguments...]`).description(description);
        command
          .helpOption(false)
          .allowUnknownOption()
          .action(action((words: string[]) => forward(api, [name, ...words])));
      }
      fogclaw
        .command("forget")
        .description("Remove hidden values from the store and the disk")
        .option("--value <text...>", "One person's, in every session and in the audit trails, with a receipt")
        .option("--session <key>", "Those of one session, by its key or the key's last part")
        .option("--all", "Those of every session, which is the default")
        .option("-y, --yes", "Do not ask")
        .action(action((options: Forgetting) => forget(api, options)));
    },
    { descriptors: [root] },
  );
}
