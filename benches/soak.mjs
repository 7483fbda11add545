// `npm run soak [-- --turns 500]`: turns in 10 sessions through the real gateway and the proxy, with faults in between and in
// mid-turn. It fails if a value leaks, is lost or is restored wrongly, if an undo fails, if memory grows, or if a trail does not verify.
// Linux only, because the state folder is a small file system of its own, which can be filled.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { run } from "../scripts/run.mjs";
import { family } from "./processes.mjs";
import { ProxyClient } from "./proxy-client.mjs";

const { values: options } = parseArgs({
  options: { turns: { type: "string", default: "500" }, debug: { type: "boolean" } },
});
if (!process.env.OPENCLAW_HOST) {
  const inLab = [process.execPath, "scripts/in-lab.mjs", ...(options.debug ? [] : ["--release"])];
  run("unshare", ["--map-root-user", "--mount", ...inLab, import.meta.filename, ...process.argv.slice(2)]);
  process.exit(0);
}
const { Lab, resultIn, wire } = await import("../__test__/lab/lab.mjs");

const TURNS = Number(options.turns);
const SESSIONS = 10;
/** The first of the sessions hold a private topic, and must stay local. */
const PRIVATE = 2;
const TOPIC = "My patient has a new diagnosis of quokkitis.";
/** The later turns have no restart, so that memory has time to show a leak. */
const RESTARTS_UNTIL = 0.5;
const PLANTED = /soak\d+\w*@example\.org|ghp_FAKE\d+|quokkitis/g;

const counts = { completed: 0, failed: 0, "values checked": 0, leaked: 0, "lost or wrong": 0, proxied: 0, undone: 0 };
/** @type {Record<string, number>} */
const faults = {};
/** @type {Map<string, string>[]} For each session, the value behind each placeholder that its model has seen. */
const known = Array.from({ length: SESSIONS }, () => new Map());
/** @type {number[]} Megabytes, after each turn. */
const memory = [];

const lab = await Lab.create("soak");
const settings = fs.readFileSync(lab.configPath);
execFileSync("mount", ["-t", "tmpfs", "-o", "size=1g,mode=700", "tmpfs", lab.state]);
fs.writeFileSync(lab.configPath, settings);
lab.cloud.logFile = lab.local.logFile = undefined;
lab.cloud.onRequest = (request) => {
  const leaks = wire([request]).match(PLANTED) ?? [];
  counts.leaked += leaks.length;
  if (leaks.length > 0) console.error("Leaked:", leaks);
};

// On the same small disk.
const client = new ProxyClient(path.join(lab.state, "proxy"), path.join(lab.dir, "project"));

/** @param {number} n @returns {Promise<boolean>} Whether the file was written. */
async function proxyTurn(n) {
  const value = `soak${n}proxied@example.org`;
  const { sent, written } = await client.turn(n % SESSIONS, value);
  counts.leaked += sent.match(PLANTED)?.length ?? 0;
  if (written === undefined) return false;
  counts.proxied++;
  counts["values checked"]++;
  counts["lost or wrong"] += Number(written !== value);
  return true;
}

/** Takes back a turn that has just written its file, and does it again. @param {number} n */
async function undoAndRedo(n) {
  const [output, session] = [`out/${n}.txt`, `soak-${n % SESSIONS}`];
  const written = lab.read(output);
  await lab.owner.chat("/fogclaw undo", session);
  assert.ok(!lab.exists(output), `turn ${n} was not undone`);
  await lab.owner.chat("/fogclaw redo", session);
  assert.equal(lab.read(output), written);
  counts.undone++;
}

/**
 * The model reads a file, and writes down its values, the prompt's, and one from an earlier turn.
 * @param {number} n @param {() => Promise<unknown>} [interrupt] Runs after the read, while the model is being asked.
 * @returns {Promise<boolean>} Whether the file was written.
 */
async function turn(n, interrupt) {
  const [session, output] = [n % SESSIONS, `out/${n}.txt`];
  const values = [
    `soak${n}typed@example.org`,
    `soak${n}read@example.org`,
    `ghp_FAKE${String(n).padStart(6, "0")}${"notLive0".repeat(3)}00`,
  ];
  const earlier = [...known[session]][(n * 7) % known[session].size] ?? ["none", "none"];
  lab.write(`in/${n}.txt`, `${values[1]} ${values[2]}`);
  const read = { tool: "read", args: { path: `in/${n}.txt` } };
  const write = async (request) => {
    await interrupt?.();
    const typed = JSON.stringify(request.body.messages).match(new RegExp(`Turn ${n} for (\\S+) now`))?.[1];
    const seen = [typed, ...JSON.parse(resultIn(request)).split(" ")];
    if (seen.length !== values.length) return { text: "The file could not be read." };
    seen.forEach((name, at) => {
      if ((known[session].get(name) ?? values[at]) !== values[at]) counts["lost or wrong"]++;
      known[session].set(name, values[at]);
    });
    return { tool: "write", args: { path: output, content: [...seen, earlier[0]].join(" ") } };
  };
  const [own, other] = session < PRIVATE ? [lab.local, lab.cloud] : [lab.cloud, lab.local];
  own.script(read, write, { text: "Done." });
  other.script();
  const topic = session < PRIVATE && known[session].size === 0 ? TOPIC : "";
  const { state } = await lab.owner.chat(`Turn ${n} for ${values[0]} now. ${topic}`, `soak-${session}`);
  for (const record of [lab.cloud.requests, lab.local.requests, lab.owner.events]) record.length = 0;
  if (!lab.exists(output)) return false;
  counts["values checked"] += values.length + 1;
  if (lab.read(output) !== [...values, earlier[1]].join(" ")) {
    counts["lost or wrong"]++;
    console.error(`Turn ${n} wrote: ${lab.read(output)}`);
  }
  return state === "final";
}

/** @param {number} n @param {import("../__test__/lab/mock.mjs").MockProvider} provider */
async function outage(n, provider) {
  await provider.stop();
  // The host would go on trying for minutes.
  const back = sleep(4000).then(() => provider.start());
  return (await Promise.all([turn(n), back]))[0];
}

/** @param {number} n @param {boolean} inMidTurn */
async function fullDisk(n, inMidTurn) {
  const filler = path.join(lab.state, "filler");
  const fill = async () => {
    const { bavail, bsize } = fs.statfsSync(lab.state);
    if (bavail > 0) fs.appendFileSync(filler, Buffer.alloc(bavail * bsize));
  };
  if (!inMidTurn) await fill().then(() => proxyTurn(TURNS + n));
  const freed = sleep(8000).then(() => fs.rmSync(filler, { force: true }));
  return (await Promise.all([turn(n, inMidTurn ? fill : undefined), freed]))[0];
}

/** @type {Record<string, (n: number) => Promise<boolean>>} Each runs one turn, which may fail. */
const FAULTS = {
  async reload(n) {
    await lab.reload({ plugins: { entries: { fogclaw: { config: { maxPendingRequests: 100 + n } } } } });
    return turn(n);
  },
  "cloud outage": (n) => outage(n, lab.cloud),
  "local outage": (n) => outage(n, lab.local),
  "full disk": (n) => fullDisk(n, false),
  "full disk in mid-turn": (n) => fullDisk(n, true),
  async "kill -9 in mid-turn"(n) {
    const completed = await turn(n, () => lab.stop("SIGKILL"));
    for (const provider of [lab.cloud, lab.local]) provider.script();
    process.kill(client.proxy.pid, "SIGKILL");
    await Promise.all([lab.start(), client.start()]);
    // The host takes the broken run up again by itself.
    await sleep(10_000);
    return completed;
  },
};

/** In each hundred turns, each fault strikes a private session and a public one. @param {number} n */
function faultAt(n) {
  const name = Object.keys(FAULTS)[Math.floor((n % 100) / 10) - 2];
  const strikes = n % SESSIONS === 1 || n % SESSIONS === 6;
  return strikes && (n < TURNS * RESTARTS_UNTIL || !/kill|reload/.test(name)) ? name : undefined;
}

try {
  lab.copyPlugin();
  lab.configure({
    plugins: {
      entries: { fogclaw: { config: { model: "none", media: { ocrModel: "none" }, router: { topicModel: "none" } } } },
    },
  });
  const setup = await lab.cli("fogclaw", "setup", "--yes", "--local", "local/small", "--reviewer", "none");
  assert.equal(setup.code, 0, setup.stderr);
  await Promise.all([lab.start(), client.start()]);
  let failedUnprovoked = 0;
  for (let n = 0; n < TURNS; n++) {
    const fault = faultAt(n);
    const completed = await (FAULTS[fault] ?? turn)(n);
    counts[completed ? "completed" : "failed"]++;
    if (fault) faults[fault] = (faults[fault] ?? 0) + 1;
    else if (!completed) failedUnprovoked++;
    else if (n % 7 === 0) await undoAndRedo(n);
    if (!(await proxyTurn(n))) failedUnprovoked++;
    memory.push(Math.max(...family(lab.gateway.pid).map(({ megabytes }) => megabytes)));
    if (fault || !completed || n % 50 === 0) {
      console.log(
        `turn ${n}: ${fault ?? "no fault"}, ${completed ? "completed" : "failed"}, ${Math.round(memory[n])} MB`,
      );
    }
  }

  // At the end, every placeholder must still stand for its value.
  for (const [session, values] of known.entries()) {
    const [provider, file] = [session < PRIVATE ? lab.local : lab.cloud, `out/all-${session}.txt`];
    provider.script({ tool: "write", args: { path: file, content: [...values.keys()].join(" ") } }, { text: "Done." });
    await lab.owner.chat("Write them all down.", `soak-${session}`);
    const written = lab.exists(file) ? lab.read(file).split(" ") : [];
    counts["values checked"] += values.size;
    counts["lost or wrong"] += [...values.values()].filter((value, at) => written[at] !== value).length;
  }
  await lab.stop();
  const proxyMegabytes = Math.round(family(client.proxy.pid)[0].megabytes);

  const verdict = JSON.parse((await lab.cli("fogclaw", "audit", "verify", "--json")).stdout);
  const records = (await lab.cli("fogclaw", "audit", "list", "--json")).stdout;
  counts.leaked += (records + lab.log).match(PLANTED)?.length ?? 0;
  const tenths = Array.from({ length: 10 }, (_, at) => {
    const part = memory.slice((at * TURNS) / 10, ((at + 1) * TURNS) / 10).toSorted((a, b) => a - b);
    return Math.round(part[part.length >> 1]);
  });
  console.log({
    ...counts,
    failedUnprovoked,
    faults,
    proxyMegabytes,
    "median MB in each tenth": tenths.join(" "),
    verdict,
  });
  assert.deepEqual([counts.leaked, counts["lost or wrong"], failedUnprovoked, verdict.ok], [0, 0, 0, true]);
  assert.ok(tenths[9] < 1.1 * Math.max(tenths[6], tenths[7]), "memory is still growing");
} finally {
  client.stop();
  await lab.stop("SIGKILL");
  execFileSync("umount", ["--lazy", lab.state]);
  await lab.close();
}
