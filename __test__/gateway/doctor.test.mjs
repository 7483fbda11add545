// What a user runs to check and prove the protection, after `setup --yes --local`.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { after, before, test } from "node:test";
import { Lab, resultIn, searched, wire } from "../lab/lab.mjs";
import { until } from "../lab/operator.mjs";

const DONE = { text: "done" };
const ASK = searched("fogclaw_request_access", {
  placeholder: "[EMAIL_1]",
  entity_type: "EMAIL",
  reason: "To spell it",
});
const APPROVE = searched("fogclaw_resolve", { request_id: "REQ-1", action: "approve" });

let lab;
before(async () => {
  lab = await Lab.create("doctor");
  lab.copyPlugin();
  const setup = await lab.cli("fogclaw", "setup", "--yes", "--local", "local/small", "--reviewer", "spare/other");
  assert.equal(setup.code, 0, setup.stderr);
});
after(() => lab.close());

const store = () => path.join(lab.state, "fogclaw/store.sqlite");
const isStored = (value) => fs.readFileSync(store()).includes(Buffer.from(value, "utf16le"));

test("doctor passes, warns of the NER model, and sends no planted value to a provider or the store", async () => {
  const { code, stdout } = await lab.cli("fogclaw", "doctor");
  assert.equal(code, 0, stdout);
  assert.match(stdout, /^ok +redaction +None of 20 planted values/m);
  assert.match(stdout, /^warn +ner .*\n +Fix: /m);
  assert.doesNotMatch(wire([...lab.cloud.take(), ...lab.local.take()]), /planted|\[EMAIL/);
  assert.equal(fs.existsSync(store()), false);
});

test("doctor fails for a reference that cannot work, a leak and models that are down", async () => {
  const sound = fs.readFileSync(lab.configPath);
  lab.configure({
    agents: { defaults: { model: { fallbacks: ["fogclaw/spare/other@spare:work"] } } },
    plugins: { entries: { fogclaw: { config: { allowlist: { patterns: [".*@.*"] } } } } },
  });
  await Promise.all([lab.cloud.stop(), lab.local.stop()]);
  const { code, stdout } = await lab.cli("fogclaw", "doctor", "--json");
  await Promise.all([lab.cloud.start(), lab.local.start()]);
  fs.writeFileSync(lab.configPath, sound);
  assert.equal(code, 1);
  const failures = JSON.parse(stdout).findings.filter(({ status }) => status === "failure");
  assert.deepEqual(
    failures.map(({ check }) => check),
    ["models", "redaction", "reviewer", "local"],
  );
  assert.match(failures[1].message, /EMAIL.*prompt, system prompt, tool call, tool result/);
});

test("the model sees a value only after the owner's own approval, and only in that session", async () => {
  await lab.start();
  const denied = await lab.turn("Spell ann@example.org", "denied", ASK, APPROVE, DONE);
  assert.doesNotMatch(denied.cloud, /ann@example/);
  assert.match(lab.owner.approvals.at(-1).description, /real value of ann@example\.org[^]*To spell it/);
  const listed = await lab.turn("Well?", "denied", searched("fogclaw_requests", { status: "denied" }), DONE);
  assert.match(resultIn(listed.steps.at(-1)), /REQ-1/);

  lab.owner.answer = "allow-once";
  const approved = await lab.turn("Spell ann@example.org, not bo@example.org", "approved", ASK, APPROVE, DONE);
  lab.owner.answer = "deny";
  assert.doesNotMatch(wire(approved.steps.slice(0, -1)), /ann@example/);
  assert.match(resultIn(approved.steps.at(-1)), /original_text[\\":\s]+ann@example\.org/);
  assert.doesNotMatch(approved.cloud, /bo@example/);
  assert.doesNotMatch((await lab.turn("Again", "denied")).cloud, /ann@example/);
});

test("the owner can approve in the chat", async () => {
  await lab.turn("Spell cy@example.org", "chat", ASK, DONE);
  assert.match((await lab.turn("/fogclaw approve REQ-1", "chat")).text, /is approved/);
  assert.match((await lab.turn("Now?", "chat")).cloud, /Spell cy@example\.org/);
});

test("each changed setting is in force after the host's reload, and placeholders still resolve", async () => {
  for (const label of ["PLAN", "BIRD"]) {
    await lab.reload({ plugins: { entries: { fogclaw: { config: { terms: [{ label, words: [`${label}x`] }] } } } } });
    const turn = await lab.turn(`Mail cy@example.org about ${label}x`, "chat", { text: "[EMAIL_1]" });
    assert.ok(turn.cloud.includes(`about [${label}_1]`));
    assert.equal(turn.text.split("\n")[0], "cy@example.org");
  }
});

test("a session's values go when it is deleted, and on demand while the gateway runs", async () => {
  await lab.turn("Mail di@example.org", "deleted");
  await lab.turn("Mail ed@example.org", "forgotten");
  assert.ok(isStored("di@example.org"));
  assert.equal((await lab.owner.call("sessions.delete", { key: "agent:main:deleted" })).error, undefined);
  await until(() => !isStored("di@example.org"), "the value to go", 20_000);

  assert.match((await lab.cli("fogclaw", "forget", "--session", "forgotten")).stderr, /Add --yes/);
  assert.ok(isStored("ed@example.org"));
  assert.match((await lab.cli("fogclaw", "forget", "--session", "forgotten", "--yes")).stdout, /forgotten: 1\./);
  assert.deepEqual([isStored("ed@example.org"), isStored("cy@example.org")], [false, true]);
});

test("after the retention time, values go with a history that was reset, and stay with one that goes on", async () => {
  await lab.turn("Mail fay@example.org", "reset");
  await lab.turn("/new", "reset");
  await lab.stop();
  const database = new DatabaseSync(store());
  database.exec("UPDATE sessions SET used_at = used_at - 31 * 86400, ended_at = ended_at - 31 * 86400");
  database.close();
  await lab.start();
  await until(() => !isStored("fay@example.org"), "the value to go", 20_000);
  assert.ok(isStored("cy@example.org"));
  await lab.stop();
});

test("the trails verify, list and make a report, and a cut shows", async () => {
  const { stdout } = await lab.cli("fogclaw", "audit", "list", "--decision", "approve", "--json");
  assert.deepEqual(
    JSON.parse(stdout).map(({ session, by }) => [session, by]),
    [
      ["agent:main:approved", "owner"],
      ["agent:main:chat", "owner"],
    ],
  );
  assert.equal((await lab.cli("fogclaw", "report")).code, 0);
  assert.match(fs.readFileSync(path.join(lab.dir, "fogclaw-report.html"), "utf8"), /trails are intact/);
  const file = path.join(lab.state, "fogclaw/routing.jsonl");
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/.*\n$/, ""));
  const verified = await lab.cli("fogclaw", "audit", "verify");
  assert.equal(verified.code, 1);
  assert.match(verified.stdout, /routing\.jsonl, line \d+: record \d+ was cut off/);
});
