// The NER model within the product. The tiny model proves the pipeline, not accuracy.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { loadConfig, Scanner } from "../dist/index.js";
import { folderWith, jsonLines, onnxRuntime, Session, TINY_MODEL } from "./fixtures.mjs";

const runtime = onnxRuntime();
const named = (settings = {}) => ({
  model: TINY_MODEL,
  ...settings,
  ner: { runtime, required: true, ...settings.ner },
});
const WITH_SSN = "Priya Müller has SSN 219-09-9999";
const ALONE = "Send the form to Priya Müller today";

async function found(text, settings) {
  const { entities } = await new Scanner(loadConfig(named(settings))).scan(text);
  return entities.map((entity) => [entity.text, entity.label, entity.source]);
}

test("the model's entities are merged with the rules'", async () => {
  const [name, ssn] = await found(WITH_SSN);
  assert.deepEqual(name, ["Priya Müller", "PERSON", "gliner"]);
  assert.deepEqual([ssn[0].endsWith("219-09-9999"), ...ssn.slice(1)], [true, "SSN", "regex"]);
});

test("a label's own threshold and the allowlist apply", async () => {
  assert.deepEqual(await found(ALONE, { entityConfidenceThresholds: { per: 1 } }), []);
  assert.deepEqual(await found(ALONE, { allowlist: { entities: { PERSON: ["priya müller"] } } }), []);
});

test("a private name is hidden, and a well-known one only beside an identifier", async () => {
  const sent = async (text) => (await new Session(named()).request([text]))[0];
  assert.equal(await sent(ALONE), "Send the form to [PERSON_1] today");
  assert.equal(await sent("Who was Ada Lovelace?"), "Who was Ada Lovelace?");
  assert.match(await sent("Ada Lovelace has SSN 219-09-9999"), /^\[PERSON_1\] /);
  assert.match((await new Session(named({ entityActions: { PERSON: "block" } })).prompt(ALONE)).refusal, /PERSON/);
});

test("a name found once is hidden everywhere in the session, in parts too", async () => {
  const session = new Session(named());
  await session.prompt(WITH_SSN);
  assert.equal(await session.result("cc: Priya Müller; Dear Ms Müller"), "cc: [PERSON_1]; Dear Ms [PERSON_2]");
});

test("the model reads the prose of results and workspace files, but no code and no public page", async () => {
  const result = (...call) => new Session(named()).result(...call);
  assert.equal(await result(ALONE), "Send the form to [PERSON_1] today");
  assert.doesNotMatch(await result(JSON.stringify({ id: 7, body: `Hello.\n${ALONE}` })), /Priya/);
  assert.doesNotMatch((await new Session(named()).request([`# USER.md\n${ALONE}`], "system"))[0], /Priya/);
  assert.match(await result(`${"send(form);\n".repeat(3)}// ${ALONE}`), /Priya/);
  assert.match(await result(ALONE, "web_fetch", { url: "https://example.com/news" }), /Priya/);
  assert.doesNotMatch(await result(ALONE, "web_fetch", { url: "http://wiki.internal/news" }), /Priya/);
  assert.match(await new Session(named({ ner: { toolResults: false } })).result(ALONE), /Priya/);
});

const unread = (session) =>
  jsonLines(path.join(session.state, "fogclaw/audit.jsonl")).filter(({ event }) => event === "unread");

test("only a budget of the user's lets text go unread, which is audited, and never if the model is required", async () => {
  const hasty = new Session(named({ ner: { required: false, budgetMs: 0 } }));
  assert.match(await hasty.result(`${ALONE}.`), /Priya/);
  assert.deepEqual(
    unread(hasty).map(({ decision, of, by }) => [decision, of, by]),
    [["late", "tool_result", "names model"]],
  );
  assert.doesNotMatch(await new Session(named({ ner: { budgetMs: 0 } })).result(`${ALONE}.`), /Priya/);
});

test("history is not inferred again: a prompt that was read once needs no budget", async () => {
  const settings = named({ ner: { required: false, budgetMs: 0 } });
  const earlier = async () => (await new Session(settings).request([`[Mon 2026-01-05 09:30 UTC] ${ALONE}!`, "ok"]))[0];
  assert.match(await earlier(), /Priya/);
  await new Session(settings).prompt(`${ALONE}!`);
  assert.doesNotMatch(await earlier(), /Priya/);
});

test("a model that loads and then fails is audited each time, and the owner is told once", async () => {
  const model = path.join(folderWith(), "mismatched");
  fs.cpSync(TINY_MODEL, model, { recursive: true });
  const tokenizer = path.join(model, "tokenizer.json");
  const pieces = JSON.parse(fs.readFileSync(tokenizer, "utf8"));
  pieces.added_tokens.push({ ...pieces.added_tokens.at(-1), id: 99_999, content: "today", special: false });
  fs.writeFileSync(tokenizer, JSON.stringify(pieces));
  const session = new Session({ model, ner: { runtime } });
  const notice = async () => (await session.prepare([{ text: ALONE, part: "prompt" }])).notice;
  assert.match(await notice(), /failed to run.*rules go on alone/s);
  await session.engine.recordReply({
    session: session.names,
    model: "cloud/big",
    texts: [],
    calls: [],
    noticeShown: true,
  });
  assert.equal(await notice(), undefined);
  assert.deepEqual(
    unread(session).map(({ decision }) => decision),
    ["failed", "failed"],
  );
  await assert.rejects(new Session(named({ model })).request([ALONE]), /failed to run/);
});

test("without its model a Scanner warns once and goes on with rules, unless the model is required", async () => {
  const model = path.join(folderWith(), "broken");
  fs.cpSync(TINY_MODEL, model, { recursive: true });
  fs.writeFileSync(path.join(model, "model.onnx"), "not a model");
  const scanner = new Scanner(loadConfig({ model, ner: { runtime } }));
  const [[warning]] = await Promise.all([once(process, "warning"), scanner.initialize()]);
  assert.match(warning.message, /no NER model.*rules go on alone/s);
  assert.deepEqual([scanner.isGlinerAvailable, (await scanner.scan(WITH_SSN)).entities.length], [false, 1]);
  assert.equal(new Session({ model, ner: { runtime } }).engine.modelWarning(), null);
  await assert.rejects(new Session(named({ model })).request(["hello"]), /no NER model/);
});
