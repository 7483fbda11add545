// Forgetting, and what earlier releases left on disk.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { addon } from "../dist/addon.js";
import { fogclaw, folderWith, ROOT, ROUTED, Session } from "./fixtures.mjs";

function isOnDisk(state, value) {
  const files = fs.readdirSync(state, { recursive: true }).map((name) => path.join(state, name));
  const contents = files.filter((file) => fs.statSync(file).isFile()).map((file) => fs.readFileSync(file));
  return contents.some((bytes) => bytes.includes(value) || bytes.includes(Buffer.from(value, "utf16le")));
}

test("forget takes one session's values off the disk and out of a running process, and keeps its level and hold", async () => {
  const session = new Session(ROUTED, { key: "agent:main:one" });
  const other = new Session(ROUTED, { state: session.state, key: "agent:main:two" });
  const prompt = "Don't act until I say so. I am ann@example.org, SSN 219-09-9999";
  await session.prompt(prompt);
  await session.hear(prompt, "run");
  await session.call("message", { target: "2", message: "[EMAIL_1]" });
  await other.prompt("bo@example.org");
  assert.ok(isOnDisk(session.state, "ann@example.org"));

  assert.throws(() => addon.forget(session.state, "typo"), /no session with that key/);
  assert.equal(addon.forget(session.state, "one"), 2);
  assert.ok(!isOnDisk(session.state, "ann@example.org") && !isOnDisk(session.state, "219-09-9999"));
  assert.match((await session.call("write", { content: "[EMAIL_1]" })).refusal, /has been forgotten/);
  assert.deepEqual(
    await new Session({}, { state: session.state, key: session.names.key }).request(["cy@example.org"]),
    ["[EMAIL_2]"],
  );
  assert.match(await session.say("status"), /Level: sensitive[^]*on hold/);
  assert.equal((await other.call("write", { content: "[EMAIL_1]" })).params.content, "bo@example.org");

  assert.equal(addon.forget(session.state, undefined), 2);
  assert.ok(!isOnDisk(session.state, "@example.org"));
});

test("retentionDays removes a session that has ended, and none that the host still has", async () => {
  const ended = new Session({ retentionDays: 0 }, { key: "agent:main:ended" });
  const live = new Session({ retentionDays: 0 }, { state: ended.state, key: "agent:main:live" });
  await ended.prompt("ann@example.org");
  await live.prompt("bo@example.org");
  await ended.end();
  await new Session({}, { state: ended.state }).engine.expire(async () => []);
  assert.ok(isOnDisk(live.state, "ann@example.org"));
  await live.engine.expire(async () => [ended.names.key, live.names.key]);
  assert.deepEqual([isOnDisk(live.state, "ann@example.org"), isOnDisk(live.state, "bo@example.org")], [false, true]);
});

const TABLE = "name,ssn,password\nPriya Müller,219099999,wrenTide42\n";
const HISTORY = [TABLE, "Priya said that wrenTide42 opens it, for 219099999", 'Noted: {"a":"x\\nwrenTide42"}'];
const FINDS_NAME = { terms: [{ label: "PERSON", words: ["Priya Müller"] }] };
const IN_HISTORY = /Priya|Müller|219099999|wrenTide42/;
const keepsAny = ({ state }) => ["Priya", "219099999", "wrenTide42"].some((value) => isOnDisk(state, value));

test("after forget a history gives the same bytes, in a new process too, and its values are not stored again", async () => {
  const session = new Session(FINDS_NAME);
  const before = await session.request(HISTORY);
  assert.doesNotMatch(before.join(), IN_HISTORY);
  addon.forget(session.state, undefined);

  for (const later of [session, new Session({}, { state: session.state })]) {
    assert.deepEqual(await later.request(HISTORY.slice(1)), before.slice(1));
    assert.deepEqual(await later.request(HISTORY), before);
    assert.doesNotMatch((await later.request(["Ms Müller has xwrenTide42"], "reply"))[0], IN_HISTORY);
    assert.doesNotMatch(await later.send(HISTORY[1], "group"), IN_HISTORY);
  }
  const [unnamed] = await new Session({}, { state: session.state, key: null }).request([HISTORY[1]]);
  assert.doesNotMatch(unnamed, IN_HISTORY);
  assert.equal(keepsAny(session), false);
  const ordinary = ["Priyanka paid 2190999990 for wrenTide4"];
  assert.deepEqual(await session.request(ordinary), ordinary);
});

test("a forgotten value that is typed or read again works again, and its old placeholder never does", async () => {
  const session = new Session(FINDS_NAME);
  await session.request(HISTORY);
  addon.forget(session.state, undefined);
  await session.prompt("Use wrenTide42");
  assert.equal(await session.result("for 219099999"), "for [SSN_2]");
  assert.deepEqual(await session.request(["Use wrenTide42"]), ["Use [SECRET_2]"]);
  const write = (content) => session.call("write", { content });
  assert.equal((await write("[SECRET_2] [SSN_2]")).params.content, "wrenTide42 219099999");
  assert.match((await write("[SECRET_1]")).refusal, /has been forgotten/);
  assert.equal(isOnDisk(session.state, "Priya"), false);
});

test("fogclaw_redact does not give a forgotten value's placeholder to another", async () => {
  const session = new Session();
  await session.prompt("ann@example.org");
  addon.forget(session.state, undefined);
  const cleaned = await session.tool("redact", { text: "bo@example.org" });
  assert.equal(cleaned.redacted_text, "[EMAIL_2]");
});

// Each folder is a state folder as a release left it. Add one for a new format, and never change one.
const SAMPLES = path.join(ROOT, "__test__/samples");
for (const sample of fs.readdirSync(SAMPLES)) {
  test(`the store and trails of ${sample} open whole, and take more`, async () => {
    const state = folderWith();
    fs.cpSync(path.join(SAMPLES, sample), state, { recursive: true });
    const records = () => JSON.parse(fogclaw(["audit", "verify", "--json", "--state", state]).stdout);
    assert.deepEqual(records(), { ok: true, records: { redaction: 9, routing: 1, guardian: 3 }, faults: [] });

    const [session, clinic] = ["test", "clinic"].map(
      (name) => new Session(ROUTED, { state, key: `agent:main:${name}` }),
    );
    const { params } = await session.call("write", { content: "[EMAIL_1] [EMAIL_2] [CREDIT_CARD_1]" });
    assert.equal(params.content, "ann@example.org bo@example.org 4242 4242 4242 4242");
    assert.deepEqual(await session.request(["bo@example.org, ann@example.org, new@example.org"]), [
      "bo@example.org, [EMAIL_1], [EMAIL_3]",
    ]);
    const fetching = await session.call("web_fetch", { url: "https://example.com/?[CREDIT_CARD_1]" });
    assert.equal(fetching.question, undefined);
    // No rule takes this for an address.
    assert.equal(await new Session({}, { state, key: "new" }).result("ann@example.org:/srv"), "[EMAIL_1]:/srv");
    assert.match(await session.say("find ann@example.org"), /agent:main:test.*\[EMAIL_1\]/);
    assert.match(await session.say("status"), /on hold/);
    assert.match(await clinic.say("status"), /sensitive, by the rule `health_data`/);
    assert.equal(records().ok, true);
  });
}
