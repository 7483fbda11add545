// `openclaw fogclaw doctor`: tries out what the addon plans, and brings it the facts.
import { createRequire } from "node:module";
import { addon, plain } from "../addon.js";
import { faultOf } from "../provider/complete.js";
import { readConfig } from "./config-file.js";
import { stateFolder } from "./host.js";
import { tryOut } from "./trial.js";

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const { sourceConfig, runtimeConfig } = await readConfig();
  const config = plain(sourceConfig);
  const { models, trial } = addon.planDoctor(config);
  const faults = await Promise.all(
    models.map(async (model) => [model, await faultOf(model, { config: runtimeConfig })]),
  );
  const { diagnosis, text } = await addon.diagnose({
    hostVersion: createRequire(import.meta.resolve("openclaw/plugin-sdk/llm"))("../../package.json").version,
    config,
    state: await stateFolder(),
    faults: Object.fromEntries(faults.map(([model, fault]) => [model, fault ?? null])),
    recording: trial && (await tryOut(trial)),
  });
  process.stdout.write(json ? `${JSON.stringify(diagnosis, null, 2)}\n` : text);
  if (!diagnosis.ok) process.exitCode = 1;
}
