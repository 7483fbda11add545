// What the proxy adds to a turn with 800 KB of history, beside llm-redact-proxy, and what 200 streams at once take.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sendingTo, serve } from "../__test__/lab/proxy.mjs";
import { pythonPeer } from "./measure.mjs";
import { thirds } from "./mix.mjs";

const [HISTORY_BYTES, RESULT_BYTES, TURNS, STREAMS] = [800_000, 4000, 21, 200];
const PEER = "llm-redact-proxy==1.12.1";
const root = fs.mkdtempSync(path.join(os.tmpdir(), "fogclaw-bench-"));
const texts = Object.values(thirds());

/** @typedef {{ role: string, content: unknown }} Message */

/** @param {number} n @param {string} salt @returns {Message[]} A call, and a piece of prose, code or logs as its result. */
function step(n, salt) {
  const [id, text] = [`toolu_${n}`, texts[n % texts.length]];
  const start = (Math.floor(n / texts.length) * RESULT_BYTES) % (text.length - RESULT_BYTES);
  const content = `${salt}\n${text.slice(start, start + RESULT_BYTES).toWellFormed()}`;
  return [
    { role: "assistant", content: [{ type: "tool_use", id, name: "Bash", input: { command: `cat ${salt}${n}.txt` } }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
  ];
}

/** @param {string} salt Makes every text one that no proxy has seen. @returns {Message[]} */
function history(salt) {
  const messages = [{ role: "user", content: `Write to ${salt}@example.org` }];
  for (let n = 0, bytes = 0; bytes < HISTORY_BYTES; n++) {
    messages.push(...step(n, salt));
    bytes += JSON.stringify(messages.slice(-2)).length;
  }
  return messages;
}

/** @param {Message[]} messages */
const bodyOf = (messages) =>
  Buffer.from(JSON.stringify({ model: "m", max_tokens: 9, stream: true, tools: [{ name: "Bash" }], messages }));

/** Until it settles, every reply stays open in mid-placeholder. */
let gate = Promise.resolve();
let [open, leaked] = [0, 0];
const provider = http.createServer(async (request, response) => {
  const address = Buffer.concat(await request.toArray())
    .toString("utf8", 0, 4000)
    .match(/Write to ([^"]+)/)[1];
  leaked += Number(address.includes("@"));
  const send = (event) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const say = (text) => send({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } });
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ type: "message_start", message: { id: "msg_1", role: "assistant", content: [] } });
  send({ type: "content_block_start", index: 0, content_block: { type: "text", text: "" } });
  say(`Sent to ${address.slice(0, 4)}`);
  open++;
  await gate;
  for (const piece of [address.slice(4), ..." and done".repeat(5).match(/.{3}/g)]) say(piece);
  send({ type: "content_block_stop", index: 0 });
  send({ type: "message_delta", delta: { stop_reason: "end_turn" } });
  send({ type: "message_stop" });
  response.end();
});
await once(provider.listen(0, "127.0.0.1", 2 * STREAMS), "listening");
const direct = `http://127.0.0.1:${provider.address().port}`;

/** @param {string} url @param {string} session @param {Buffer} body @returns {Promise<{ ms: number, text: string }>} */
async function ask(url, session, body) {
  const headers = { "content-type": "application/json", "x-api-key": "bench", "x-claude-code-session-id": session };
  const started = performance.now();
  const [response] = await once(http.request(`${url}/v1/messages`, { method: "POST", headers }).end(body), "response");
  const stream = Buffer.concat(await response.toArray()).toString();
  const ms = performance.now() - started;
  if (response.statusCode !== 200) throw new Error(stream);
  return {
    ms,
    text: [...stream.matchAll(/^data: (.*)/gm)].map(([, data]) => JSON.parse(data).delta?.text ?? "").join(""),
  };
}

async function startPeer() {
  const program = path.join(pythonPeer("llm-redact", [PEER]), "llm-redact");
  const probe = http.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const [{ port }, config] = [probe.address(), path.join(root, "peer.toml")];
  await once(probe.close(), "close");
  fs.writeFileSync(config, `port = ${port}\n[providers.anthropic]\nupstream_base_url = "${direct}"\n`);
  const child = spawn(program, ["serve", "--config", config], { env: { HOME: root }, stdio: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  while (child.exitCode === null && !(await ask(url, "start", bodyOf(history("start").slice(0, 1))).catch(() => {})))
    await sleep(100);
  return { url, stop: () => child.kill() };
}

const [ours, peer] = [await serve(path.join(root, "state"), sendingTo(direct)), await startPeer()];
const median = (all) => all.toSorted((a, b) => a - b)[all.length >> 1];

/** @param {(n: number) => [string, Message[]]} turn Its session and its history. The three take turns. */
async function added(turn) {
  const times = [[], [], []];
  for (let n = 0; n < TURNS; n++) {
    const [session, messages] = turn(n);
    const body = bodyOf(messages);
    for (const [at, url] of [direct, ours.url, peer.url].entries()) {
      const { ms, text } = await ask(url, session, body);
      if (!text.startsWith(`Sent to ${session}@example.org`)) throw new Error(`${url} did not restore the reply`);
      times[at].push(ms);
    }
  }
  const [base, own, other] = times.map(median);
  return {
    FogClaw: +(own - base).toFixed(1),
    "llm-redact-proxy": +(other - base).toFixed(1),
    ratio: +((other - base) / (own - base)).toFixed(1),
  };
}

try {
  const growing = history("ann");
  const next = (n) => (growing.push(...step(500 + n, "ann")), ["ann", growing]);
  console.log(`Milliseconds added to a turn, median of ${TURNS}`);
  console.table({
    "the next turn": await added(next),
    "a history never seen": await added((n) => [`new${n}`, history(`new${n}`)]),
  });

  let release;
  [gate, open, leaked] = [new Promise((resolve) => (release = resolve)), 0, 0];
  const names = Array.from({ length: STREAMS }, (_, n) => `person${n}`);
  const replies = Promise.all(names.map((name) => ask(ours.url, name, bodyOf(history(name)))));
  const allOpen = async () => (open < STREAMS ? sleep(20).then(allOpen) : release());
  const [answers] = await Promise.all([replies, allOpen()]);
  const right = answers.filter(
    ({ text }, n) => text === `Sent to ${names[n]}@example.org${" and done".repeat(5)}`,
  ).length;
  const peak =
    process.platform === "linux" && fs.readFileSync(`/proc/${ours.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
  console.log(
    `${STREAMS} streams at once, each with its own 800 KB: ${right} right, ${leaked} leaked, ${peak ? Math.round(peak / 1024) : "?"} MB at most`,
  );
  if (right < STREAMS || leaked > 0) process.exitCode = 1;
} finally {
  for (const proxy of [ours, peer]) proxy.stop();
  provider.closeAllConnections();
  provider.close();
  fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
