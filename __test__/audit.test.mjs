// The audit trails through the `fogclaw` command, which runs what `openclaw fogclaw audit` does.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { busyState, fogclaw, folderWith, ROUTED, Session } from "./fixtures.mjs";

const audit = (state, ...args) => fogclaw(["audit", ...args], { env: { OPENCLAW_STATE_DIR: state, TZ: "UTC" } });
const listed = (state, ...args) => JSON.parse(audit(state, "list", "--json", ...args).stdout);

test("verify passes untouched trails, also with CRLF, and names the place of an edit", async () => {
  const state = await busyState();
  const file = path.join(state, "guardian/audit.jsonl");
  const text = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, text.replaceAll("\n", "\r\n"));
  assert.match(audit(state, "verify").stdout, /^The trails are intact/);
  fs.writeFileSync(file, text.replace('"escalate"', '"pass"'));
  const { status, stdout } = audit(state, "verify");
  assert.equal(status, 1);
  assert.match(stdout, /^guardian\/audit\.jsonl, line 2: this record was edited/);
  assert.equal(JSON.parse(audit(state, "verify", "--json").stdout).faults[0].line, 2);
});

test("a state folder that is not there does not pass", () => {
  const { status, stderr } = audit(path.join(folderWith(), "typo"), "verify");
  assert.equal(status, 2);
  assert.match(stderr, /typo/);
});

test("processes that write at once and are killed leave trails that verify", async () => {
  const state = folderWith();
  const program = `
    import { Session } from ${JSON.stringify(new URL("fixtures.mjs", import.meta.url))};
    const session = new Session({}, { state: process.argv[1], key: "agent:main:" + process.pid });
    for (let n = 1; ; n++) {
      await session.request(["hello"]);
      if (n === 50) console.log("fifty");
    }`;
  const writer = async () => {
    const child = spawn(process.execPath, ["--input-type=module", "-e", program, state]);
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
  };
  await Promise.all([writer(), writer(), writer()]);
  await new Session({}, { state }).request(["hello"]);
  const { ok, records } = JSON.parse(audit(state, "verify", "--json").stdout);
  assert.equal(ok, true);
  assert.ok(records.redaction > 150);
});

test("list filters by time, session, decision and trail", async () => {
  const state = await busyState();
  const all = listed(state);
  const decisions = (...args) => listed(state, ...args).map((record) => record.decision ?? record.routing_decision);
  assert.deepEqual(decisions("--decision", "block,LOCAL"), ["block", "block", "local"]);
  assert.deepEqual(decisions("--session", "clinic"), ["local"]);
  assert.deepEqual(decisions("--session", "agent:main:direct:+14155550142"), ["redact"]);
  assert.deepEqual(decisions("--trail", "guardian"), ["pass", "escalate", "block"]);
  const [first, last] = [all[0], all.at(-1)].map(({ timestamp }) => timestamp);
  assert.deepEqual(listed(state, "--since", first.slice(0, 10), "--until", last.slice(0, 10)), all);
  assert.deepEqual(listed(state, "--since", "2h"), all);
  assert.deepEqual(listed(state, "--until", "7d"), []);
  assert.ok(listed(state, "--since", last).every(({ timestamp }) => timestamp === last));
  assert.match(audit(state, "list", "--since", "01/02/2026").stderr, /write it as 2026-03-01/);
});

test("cells stay text in a spreadsheet, and a table cannot steer the terminal", async () => {
  const session = new Session({ guardian: { enabled: true, model: "none" } }, { key: "@SUM(A1)" });
  await session.call('=HYPERLINK("x");+1\u001B[2J', { a: "b,\nc" });
  const csv = audit(session.state, "list", "--format", "csv").stdout;
  assert.match(csv, /^timestamp,trail,seq,session,event,decision,tool,/);
  assert.ok(csv.includes(`,'@SUM(A1),tool_call,escalate,"'=HYPERLINK(""x"");'+1`), csv);
  const table = audit(session.state, "list").stdout;
  assert.equal(table.trim().split("\n").length, 2);
  assert.ok(!table.includes("\u001B"));
});

test("the guardian's trail and the report hold nothing that a private session said or did", async () => {
  const settings = { ...ROUTED, guardian: { enabled: true, model: "local/small" } };
  const session = new Session(settings);
  const { state } = session;
  const reviewed = (params, review) => Object.assign(session, { review }).call("exec", params);
  const verdict = (decision) => ({
    outcome: "answered",
    text: JSON.stringify({ decision, reason: "It is about quokka fever" }),
  });
  await session.call("exec", { command: "ls public-folder" });
  await session.prompt("My patient has a new diagnosis: quokka fever");

  const remove = { command: "./quokka-fever.sh --remove" };
  await session.call("write", { path: "quokka.md", content: "quokka fever" });
  assert.match((await reviewed(remove, verdict("block"))).refusal, /quokka fever/);
  await reviewed(remove, { outcome: "failed", cause: "cannot parse: quokka" });
  const asked = await reviewed(remove, verdict("escalate"));
  assert.match(asked.question.text, /quokka-fever\.sh[^]*quokka fever/);
  await session.hear("Don't act until I say so, quokka", "run");
  await session.call("exec", remove);
  await session.end();
  await session.prompt("Name three rivers");
  await session.answer(asked.question, "no");

  const records = listed(state, "--trail", "guardian");
  assert.deepEqual(
    records.map(({ decision, by, params }) => [decision, by, params]),
    [
      ["pass", "rules", { command: "ls public-folder" }],
      ["pass", "rules", null],
      ["block", "reviewer", null],
      ["block", "reviewer", null],
      ["escalate", "reviewer", null],
      ["block", "rules", null],
      ["block", "owner", null],
    ],
  );
  const report = path.join(state, "report.html");
  fogclaw(["report", "--state", state, "--output", report]);
  const page = fs.readFileSync(report, "utf8");
  assert.match(page, /the session is private/);
  assert.doesNotMatch(JSON.stringify(records) + page, /quokka/);
});
