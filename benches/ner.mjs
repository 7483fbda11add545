// `node benches/ner.mjs MODEL_FOLDER RUNTIME`: the latency and memory of a BIO tagger.
// With PYTHON set to an interpreter that has onnxruntime and tokenizers, ner.py then runs on the same prose.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { loadConfig, Scanner } from "../dist/index.js";
import { fail } from "../scripts/run.mjs";
import { thirds } from "./mix.mjs";

const RUNS = 5;
const PROSE = "Priya Müller of Acme Corp met the auditors in Lisbon and sent them the figures for the year".split(" ");

const [model, runtime] = process.argv.slice(2);
if (!runtime) fail("usage: node benches/ner.mjs MODEL_FOLDER RUNTIME");

// No two sentences are the same, because the scanner remembers what it has read.
let year = 1000;
const wordAt = (_, n) => ((n + 1) % (PROSE.length + 1) ? PROSE[n % (PROSE.length + 1)] : `${year++}.`);
const groups = [30, 300, 3000].map((words) => ({
  words,
  texts: Array.from({ length: RUNS }, () => Array.from({ length: words }, wordAt).join(" ")),
}));

const scanner = new Scanner(loadConfig({ model, ner: { runtime, required: true } }));
await scanner.initialize();
await scanner.scan("Who was Ada Lovelace?");

/** @param {string[]} texts @returns {Promise<object>} The least wall and CPU time of a scan, in milliseconds. */
async function least(texts) {
  let [ms, cpuMs] = [Infinity, Infinity];
  for (const text of texts) {
    const [start, before] = [performance.now(), process.cpuUsage()];
    await scanner.scan(text);
    const { user, system } = process.cpuUsage(before);
    ms = Math.min(ms, performance.now() - start);
    cpuMs = Math.min(cpuMs, (user + system) / 1000);
  }
  return { ms: Number(ms.toFixed(1)), cpuMs: Number(cpuMs.toFixed(1)) };
}

const rows = [];
for (const { words, texts } of groups) {
  rows.push({ engine: "fogclaw", words, ...(await least(texts)), peakMB: process.resourceUsage().maxRSS >> 10 });
  rows.push({ engine: "fogclaw, repeated text", words, ...(await least(texts)) });
}
const { code } = thirds();
const pieces = Array.from({ length: RUNS }, (_, run) => code.slice(run * 50_000, (run + 1) * 50_000));
for (const piece of pieces) rows.push({ engine: "fogclaw, 50 KB of code", ...(await least([piece])) });
if (process.env.PYTHON) {
  const twin = fileURLToPath(new URL("ner.py", import.meta.url));
  const output = execFileSync(process.env.PYTHON, [twin, model], { input: JSON.stringify(groups), encoding: "utf8" });
  rows.push(...JSON.parse(output));
}
console.table(rows);
