// `openclaw fogclaw setup`: the addon plans, and the host writes its own configuration.
import { createInterface } from "node:readline/promises";
import { fileURLToPath } from "node:url";
import { addon, json, type Proposal } from "../addon.js";
import { faultOf } from "../provider/models.js";
import { readConfig, writeConfig } from "./config-file.js";
import { stateFolder, type HostConfig } from "./host.js";

export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new Error("Nothing was changed: there is no terminal to ask on. Add --yes.");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`\n${question} [y/N] `).finally(() => terminal.close());
  return /^y(es)?$/i.test(answer.trim());
}

async function checkAnswers(model: string, config: HostConfig): Promise<void> {
  console.log(`Checking that ${model} answers…`);
  const fault = await faultOf(model.replace(/^fogclaw\//, ""), { config });
  if (fault)
    throw new Error(`${model} does not answer: ${fault}\nStart its server, or check its name. Nothing was changed.`);
}

function pullModels(settings: Proposal["settings"], state: string): void {
  if (!settings) return;
  const { output, code } = addon.runInHost(["model", "pull"], state, settings);
  if (code) console.log(`\n${output}The rules work without it. To try again: openclaw fogclaw model pull`);
}

export async function setup(options: {
  yes?: boolean;
  undo?: boolean;
  reviewer?: string;
  local?: string;
  owner?: string[];
}): Promise<void> {
  const snapshot = await readConfig();
  if (options.local) await checkAnswers(options.local, snapshot.runtimeConfig);
  const state = await stateFolder();
  const request = {
    config: json(snapshot.sourceConfig),
    state,
    folders: [process.cwd(), state, `${state}/extensions/fogclaw`, fileURLToPath(new URL("../..", import.meta.url))],
    undo: options.undo === true,
    reviewer: options.reviewer,
    local: options.local,
    owners: options.owner,
  };
  let proposal = addon.proposeSetup(request);
  if (proposal.offer && !options.yes && process.stdin.isTTY && (await confirm(proposal.offer)))
    proposal = addon.proposeSetup({ ...request, reviewer: "session" });
  const { summary, config, journal, settings } = proposal;
  console.log(summary);
  if (!config) return pullModels(settings, state);
  if (!options.yes && !(await confirm("Make these changes?"))) return console.log("Nothing was changed.");

  await writeConfig(snapshot, JSON.parse(config));
  addon.keepSetupJournal(state, journal);
  pullModels(settings, state);
  console.log(
    "\nDone. If the gateway is running, restart it: openclaw gateway restart\nTo check the result: openclaw fogclaw doctor",
  );
  console.log("To remove FogClaw, and leave an agent that works: openclaw fogclaw uninstall");
}
