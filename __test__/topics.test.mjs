// Routing by meaning. A small English model proves the pipeline; docs/figures.md has the default model's accuracy.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { routeModel, Router } from "../dist/index.js";
import { fogclaw, folderWith, jsonLines, Session, topicModel } from "./fixtures.mjs";

const rules = [
  {
    name: "takeover",
    sensitivity: "critical",
    examples: ["We plan to acquire Northwind this quarter.", "The board is discussing a merger with our competitor."],
  },
  { name: "vault", patterns: ["project heron"] },
];
const settings = { enabled: true, local: "local/small", cloud: "cloud/big", topicModel: topicModel(), rules };
const IMPLIED = "Since he moved out I lie awake every night and feel that nobody will ever love me again";
const HIVES = "Two of my beehives lost their queens this spring";
const router = new Router(settings);
const ruleOf = async (text) => (await router.route(text)).rule;

test("a private matter is known without its words, and the words alone are no alarm", async () => {
  assert.equal(routeModel(IMPLIED, settings).route, "cloud");
  assert.deepEqual(await router.route(IMPLIED), {
    route: "local",
    model: "local/small",
    sensitivity: "sensitive",
    rule: "private_life",
    masked: [],
  });
  for (const text of ["a performance review of my image resizer", "write a generic flu shot reminder", "", "{}"]) {
    assert.equal(await ruleOf(text), null, text);
  }
  assert.equal(await ruleOf("Sort this list. My SSN is 219-09-9999"), "personal_data");
});

test("a private sentence counts however it is marked up", async () => {
  for (const text of [
    `"""\n${IMPLIED} (sadly).\n"""\nRewrite this`,
    `// ${IMPLIED}`,
    `INFO: ${IMPLIED}`,
    `x = 1\n  ${IMPLIED}`,
  ]) {
    assert.equal((await router.route(text)).route, "local", text);
  }
});

test("a long message is read whole", async () => {
  const filler = Array.from(
    { length: 30 },
    (_, n) => `Step ${n} of the build copies the compiled files into the output folder.`,
  ).join(" ");
  assert.equal(await ruleOf(filler), null);
  assert.equal(await ruleOf(`${filler} ${IMPLIED}. ${filler}`), "private_life");
});

test("a topic of the user's own is a few sentences, and a shipped one can be switched off", async () => {
  assert.equal((await router.route("Our company is about to acquire a smaller competitor")).sensitivity, "critical");
  const without = new Router({ ...settings, rules: [{ name: "private_life", enabled: false }] });
  assert.equal((await without.route(IMPLIED)).route, "cloud");
});

/** The model that a first or further message of a session goes to. */
async function modelFor(session, text) {
  await session.prompt(text);
  return (await session.prepare([{ text, part: "prompt" }])).model;
}

test("a correction counts at once, for messages like it, in every session and in the command", async () => {
  const state = folderWith({ "fogclaw.config.json": JSON.stringify({ router: settings }) });
  const session = () => new Session({ router: settings }, { state, key: crypto.randomUUID() });
  const first = session();
  assert.match(await first.say("private"), /no message/);
  assert.equal(await modelFor(first, `[Mon 2026-01-05 09:30 UTC] ${HIVES}`), "cloud/big");
  assert.match(await first.say("private"), /and so does this session/);
  assert.equal(await modelFor(first, "Thanks"), "local/small");
  assert.match(await first.say("private"), /too short to learn/);
  const alike = "One of my hives has no queen bee";
  assert.equal(await modelFor(session(), alike), "local/small");
  const explained = () => fogclaw(["route", "--state", state, alike], { cwd: state }).stdout;
  assert.equal(
    explained(),
    `local (local/small): sensitive, by the rule \`marked_private\`\nNearest example: ${HIVES}\n`,
  );

  const second = session();
  assert.equal(await modelFor(second, IMPLIED), "local/small");
  assert.match(await second.say("not-private"), /so may this session/);
  assert.equal((await second.prepare([IMPLIED, "Go on"].map((text) => ({ text, part: "prompt" })))).model, "cloud/big");
  assert.equal(await modelFor(session(), IMPLIED.replace("every night", "at night")), "cloud/big");

  await first.say("forget --value beehives");
  assert.doesNotMatch(fs.readFileSync(path.join(state, "fogclaw/store.sqlite"), "latin1"), /beehives/);
});

test("no correction lowers the user's own rule or a marked file, or opens a session that has gone on", async () => {
  const session = () => new Session({ router: { ...settings, paths: ["clients/**"] } });
  const [own, marked, longer] = [session(), session(), session()];
  await modelFor(own, "Tell me about Project Heron");
  assert.match(await own.say("not-private"), /`vault`.*No correction/);
  const taught = session();
  await modelFor(taught, rules[0].examples[0]);
  assert.match(await taught.say("not-private"), /`takeover`.*No correction/);
  marked.cwd = folderWith({ "clients/a.txt": "a" });
  await modelFor(marked, IMPLIED);
  await marked.call("read", { path: "clients/a.txt" });
  await modelFor(longer, IMPLIED);
  await modelFor(longer, "His name is the password");
  for (const each of [marked, longer]) assert.match(await each.say("not-private"), /This session stays local/);
  for (const each of [own, marked, longer]) assert.equal(await modelFor(each, "Thanks"), "local/small");
});

test("without its model the router goes by its rules and says so, unless the model is required", async () => {
  const missing = { ...settings, topicModel: folderWith() };
  const [[warning], route] = await Promise.all([
    once(process, "warning"),
    new Router(missing).route("I was arrested for a DUI"),
  ]);
  assert.match(warning.message, /no topic model.*English words alone/);
  assert.equal(route.route, "local");
  const session = new Session({ router: missing });
  assert.match((await session.prepare([{ text: "Hello", part: "prompt" }])).notice, /no topic model/);
  assert.equal(jsonLines(path.join(session.state, "fogclaw/audit.jsonl"))[0].by, "topic model");
  await assert.rejects(new Session({ router: { ...missing, required: true } }).request(["Hello"]), /no topic model/);
});
