// `openclaw fogclaw …`
import { addon } from "../addon.js";
import { doctor } from "./doctor.js";
import { messageOf, stateFolder, type PluginApi } from "./host.js";
import { confirm, setup } from "./setup.js";
import { uninstall } from "./uninstall.js";

const FORWARDED = {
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
async function forward(words: string[]): Promise<void> {
  const { output, code } = addon.runInHost(words, await stateFolder(), "null");
  await new Promise((written) => (code > 1 ? process.stderr : process.stdout).write(output, written));
  process.exitCode = code;
}

async function forget({ session, all, yes }: { session?: string; all?: boolean; yes?: boolean }): Promise<void> {
  if (session && all) throw new Error("Give --session or --all, not both.");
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
        .option("--reviewer <model>", 'Turn the guardian on, with this model as its reviewer, or "none" to ask you')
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
          .action(action((words: string[]) => forward([name, ...words])));
      }
      fogclaw
        .command("forget")
        .description("Remove hidden values from the store and the disk")
        .option("--session <key>", "Those of one session, by its key or the key's last part")
        .option("--all", "Those of every session, which is the default")
        .option("-y, --yes", "Do not ask")
        .action(action(forget));
    },
    { descriptors: [root] },
  );
}
