// `openclaw fogclaw doctor`: tries out what the addon plans, and brings it the facts.
import { createRequire } from "node:module";
import { addon, json, type Probe } from "../addon.js";
import { faultOf } from "../provider/models.js";
import { readConfig } from "./config-file.js";
import { stateFolder } from "./host.js";
import { tryOut } from "./trial.js";

export async function doctor(options: { json?: boolean }): Promise<void> {
  const { sourceConfig, runtimeConfig } = await readConfig();
  const config = json(sourceConfig);
  const { models, trial } = addon.planDoctor(config);
  const probe = async (model: string): Promise<Probe> => ({
    model,
    fault: await faultOf(model, { config: runtimeConfig }),
  });
  const report = await addon.diagnose({
    hostVersion: createRequire(import.meta.resolve("openclaw/plugin-sdk/llm"))("../../package.json").version,
    config,
    state: await stateFolder(),
    probes: await Promise.all(models.map(probe)),
    recording: trial && (await tryOut(trial)),
  });
  process.stdout.write(options.json ? `${JSON.stringify(JSON.parse(report.json), null, 2)}\n` : report.text);
  if (!report.ok) process.exitCode = 1;
}
