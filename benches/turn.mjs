// What does the plugin add to a turn with 200,000 tokens of history? The real gateway, with it and without, against a
// mock that answers at once. The two take turns, so that both see the same machine.
//
// node benches/turn.mjs [--turns 20] [--router] [--debug] [--profile FOLDER]
// Profiling slows the side with the plugin, so its times mean nothing.
import assert from "node:assert/strict";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { run } from "../scripts/run.mjs";
import { family } from "./processes.mjs";

const { values: options } = parseArgs({
  options: {
    turns: { type: "string", default: "20" },
    router: { type: "boolean" },
    debug: { type: "boolean" },
    profile: { type: "string" },
  },
});
if (!process.env.OPENCLAW_HOST) {
  const build = options.debug ? [] : ["--release"];
  run(process.execPath, ["scripts/in-lab.mjs", ...build, import.meta.filename, ...process.argv.slice(2)]);
  process.exit(0);
}
const { Lab, protectedBy } = await import("../__test__/lab/lab.mjs");

/** At four characters a token. */
const HISTORY = 800_000;
const FILLING_TURNS = 8;
const WARMING_TURNS = 2;
/** The host goes on working after it has answered, which counts towards CPU time. */
const SETTLING_MS = 500;

/** @param {number} n @returns {string} A line each of prose, code and log, with an address in every twentieth. */
const paragraph = (n) =>
  `The review of item ${n} moved to Tuesday, so bring the draft${n % 20 ? "" : ` for user${n}@example.org`} along.\n` +
  `const total${n} = rows.filter((row) => row.size > ${n % 97}).map(({ name }) => name.trim());\n` +
  `2026-03-02T10:15:${10 + (n % 50)}Z INFO worker=${n % 8} GET /items/${n} status=200 took=${n % 300}ms\n`;

let written = 0;
/** @param {number} length @returns {string} */
function filler(length) {
  let text = "";
  while (text.length < length) text += paragraph(written++);
  return text;
}

/** @param {number} pid @returns {number} */
const cpuOf = (pid) => family(pid).reduce((sum, { cpuMs }) => sum + cpuMs, 0);

/** @param {boolean} guarded @returns {Promise<Lab>} */
async function gateway(guarded) {
  const models = [{ id: "big", name: "big", contextWindow: 1_000_000, maxTokens: 4096 }];
  const router = options.router ? { enabled: true, local: "local/small" } : {};
  const lab = await Lab.create("turn", { models: { providers: { cloud: { models } } } });
  lab.cloud.logFile = undefined;
  if (guarded) {
    lab.configure(protectedBy({ router }));
    lab.copyPlugin();
    if (options.profile) lab.env.NODE_OPTIONS = `--cpu-prof --cpu-prof-dir=${path.resolve(options.profile)}`;
  }
  await lab.start();
  return lab;
}

/** @param {Lab} lab @param {string} prompt @param {string} reply @returns {Promise<{wall: number, cpu: number, sent: string}>} */
async function turn(lab, prompt, reply) {
  lab.cloud.script({ text: reply });
  const [cpu, started] = [cpuOf(lab.gateway.pid), performance.now()];
  const { state, text, frames } = await lab.owner.chat(prompt, "long");
  assert.equal(state, "final", text);
  const wall = frames.findLast(({ payload }) => payload.state === "final").receivedAt - started;
  await sleep(SETTLING_MS);
  lab.owner.events.length = 0;
  const sent = JSON.stringify(lab.cloud.take().findLast(({ body }) => body.tools?.length).body.messages);
  return { wall, cpu: cpuOf(lab.gateway.pid) - cpu, sent };
}

/** @param {number[]} numbers @returns {number} */
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

const labs = [];
try {
  for (const guarded of [false, true]) labs.push(await gateway(guarded));
  for (let n = 0; n < FILLING_TURNS; n++) {
    const [prompt, reply] = [0.8, 0.2].map((share) => filler((share * HISTORY) / FILLING_TURNS));
    for (const lab of labs) await turn(lab, prompt, reply);
  }
  const samples = [[], []];
  for (let n = -WARMING_TURNS; n < Number(options.turns); n++) {
    for (const side of n % 2 ? [0, 1] : [1, 0]) {
      const { sent, ...times } = await turn(labs[side], `What about item ${n}?`, "It is with user20@example.org.");
      assert.ok(sent.length > HISTORY, `only ${sent.length} characters of history reached the model`);
      // The addresses in the long replies are the model's own, and are not hidden from it.
      assert.equal(/user(0|20)@example\.org/.test(sent), side === 0);
      if (n >= 0) samples[side].push(times);
    }
  }
  const row = (key) => {
    const [without, guarded] = samples.map((turns) => median(turns.map((times) => times[key])));
    const slower = +((guarded / without - 1) * 100).toFixed(1);
    return { "without (ms)": Math.round(without), "with FogClaw (ms)": Math.round(guarded), "slower (%)": slower };
  };
  console.table({ "median wall time": row("wall"), "median gateway CPU time": row("cpu") });
  // A profile is written only on a clean exit.
  if (options.profile) await labs[1].stop();
} finally {
  await Promise.all(labs.map((lab) => lab.close()));
}
