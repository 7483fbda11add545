// The user's own words and patterns.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { loadConfig, redact, restore, scan, Scanner } from "../dist/index.js";
import { fogclaw, folderWith, Session } from "./fixtures.mjs";

const listing = (list, rest) => ({ terms: [{ label: "client", ...list }], ...rest });
const found = (text, config) => scan(text, config).entities.map((entity) => entity.text);
const hidden = (text, config) => redact(text, scan(text, config).entities);
const ACME = listing({ words: ["Acme"] });

const WORDS = [
  ["a whole word in any case", "Acme", "ACME, acmes, xacme, acme2, acmeé, acme_id", ["ACME", "acme"]],
  ["case outside ASCII", "Müller", "MÜLLER müller Muller Müllerin", ["MÜLLER", "müller"]],
  ["an accent that follows its letter", "Müller", "Mu\u0308ller", ["Mu\u0308ller"]],
  ["a sharp s in capitals", "Großmann", "GROSSMANN großmann", ["GROSSMANN", "großmann"]],
  ["Greek and Cyrillic", "Οδός Москва", "ΟΔΌΣ МОСКВА", ["ΟΔΌΣ МОСКВА"]],
  ["no word borders in Japanese", "東京商事", "私は東京商事の者です", ["東京商事"]],
  ["a Latin word among Chinese", "Acme", "给Acme写信", ["Acme"]],
  ["full-width letters", "Acme", "ＡＣＭＥ", ["ＡＣＭＥ"]],
  ["any whitespace", " Blue  Falcon", "blue\r\n\u00a0falcon bluefalcon", ["blue\r\n\u00a0falcon"]],
  ["signs", "#C++ (x)", "see #c++ (X).", ["#c++ (X)"]],
  ["a long word", "Internationale", "internationale international", ["internationale"]],
  ["either apostrophe", "O'Neil", "O’Neil", ["O’Neil"]],
  ["percent-encoding", "Müller AG", "?q=M%C3%BCller%20AG&x", ["M%C3%BCller%20AG"]],
  ["JSON escapes", "Müller", '"to\\nM\\u00fcller\\n"', ["M\\u00fcller"]],
  ["escaped line breaks", "Blue Falcon", '"a\\nBlue\\r\\nFalcon"', ["Blue\\r\\nFalcon"]],
  ["HTML escapes", "B&Q", "<b>B&amp;Q</b>", ["B&amp;Q"]],
  ["a zero-width space and colours", "Acme", "Ac\u200bme \x1b[1mAcme\x1b[0m", ["Ac\u200bme", "Acme"]],
  ["a Windows path", "Nancy", "C:\\Users\\Nancy\\a", ["Nancy"]],
  ["characters of two units", "𠮷田", "𠮟田 𠮷田", ["𠮷田"]],
];
for (const [kind, word, text, expected] of WORDS) {
  test(`words: ${kind}`, () => assert.deepEqual(found(text, listing({ words: [word] })), expected));
}

test("words that overlap are hidden whole", () => {
  const config = listing({ words: ["Blue", "Blue Falcon", "Falcon Labs"] });
  assert.equal(hidden("Blue Falcon Labs, Blue Fal", config).redacted_text, "[CLIENT_1], [CLIENT_2] Fal");
});

test("caseSensitive holds for words and patterns", () => {
  const list = { words: ["Falcon"], patterns: ["PRJ-\\d+"] };
  const text = "😀 é falcon Falcon prj-1 \ud83d PRJ-22";
  assert.deepEqual(found(text, listing(list)), ["falcon", "Falcon", "prj-1", "PRJ-22"]);
  assert.deepEqual(found(text, listing({ ...list, caseSensitive: true })), ["Falcon", "PRJ-22"]);
});

test("each of 10,000 terms is found, by scan and by a Scanner, and so is one that is added later", () => {
  const words = Array.from({ length: 10_000 }, (_, n) => `Client${n.toString(36)} Ltd`);
  const config = listing({ words }, { model: "none" });
  assert.deepEqual(found(words.join(", "), config), words);
  assert.equal(new Scanner(loadConfig(config)).scanRegexOnly(words.join(", ")).entities.length, words.length);
  words.push("Acme");
  assert.deepEqual(found("Acme", config), ["Acme"]);
  config.terms[0].words = words.with(words.length - 1, "Falcon");
  assert.deepEqual(found("Acme Falcon", config), ["Falcon"]);
});

test("a change inside the same settings object applies to the next scan", () => {
  const config = listing({ words: ["Acme"] });
  assert.deepEqual(found("Acme Falcon", config), ["Acme"]);
  config.terms[0].words[0] = "Falcon";
  assert.deepEqual(found("Acme Falcon", config), ["Falcon"]);
});

test("a word that is replaced in place in a long list applies to the next scan", () => {
  const words = Array.from({ length: 300 }, (_, at) => `client${at}`);
  const config = listing({ words });
  assert.deepEqual(found("client150 Acme", config), ["client150"]);
  words[150] = "Acme";
  assert.deepEqual(found("client150 Acme", config), ["Acme"]);
});

test("a wrong term is refused by its path, and is not quoted", () => {
  const refusals = [
    [[{ label: "a", patterns: ["ok", "Acme("] }], /`terms\[0\].patterns\[1\]`.*unclosed group/],
    [[{ label: "a", patterns: ["Acme(?=x)"] }], /`terms\[0\].patterns\[0\]`.*look-around/],
    [[{ label: "a", patterns: ["\\b(Acme)?"] }], /`terms\[0\].patterns\[0\]`.*empty text/],
    [[{ label: "a", words: ["Acme", " "] }], /`terms\[0\].words\[1\]`.*empty/],
    [[{ label: "a", words: "Acme" }], /`terms\[0\].words`.*a list/],
    [[{ label: "a", word: ["Acme"] }], /`terms\[0\].word`.*Did you mean `words`/],
    [[{ label: "", words: ["Acme"] }], /`terms\[0\].label`/],
    [[{ words: ["Acme"] }], /`terms\[0\]`.*label/],
    [[{ Acme: "client" }], /`terms\[0\]`.*not one of label/],
    [["Acme"], /`terms\[0\]`.*an object/],
    ["Acme", /`terms`.*a list/],
  ];
  for (const [terms, expected] of refusals) {
    assert.throws(
      () => loadConfig({ terms }),
      ({ message }) => expected.test(message) && !message.includes("Acme"),
      String(expected),
    );
  }
});

test("JSON stays valid whatever a pattern matches, and comes back as it was", () => {
  const patterns = fc.constantFrom("a.*", "\\S+", "\\d", "n", "u00", '"', "\\\\", "true|null", ".", "[:,]");
  const unit = fc.constantFrom(...'an1":,\\\n\u0001😀 ');
  const leaf = fc.oneof(fc.string({ unit }), fc.constantFrom(1, -2.5, 1e30, true, null));
  const documents = fc.dictionary(fc.string({ unit }), fc.oneof(leaf, fc.array(leaf), fc.array(fc.array(leaf))));
  const property = fc.property(documents, patterns, (document, pattern) => {
    const text = JSON.stringify(document);
    const { redacted_text, mapping } = hidden(text, listing({ patterns: [pattern] }));
    JSON.parse(redacted_text);
    assert.ok(redacted_text.isWellFormed());
    assert.equal(restore(redacted_text, mapping), text);
  });
  fc.assert(property, { seed: 20_26, numRuns: 300 });
});

test("a session hides terms whatever their label, and restores them in a file", async () => {
  const terms = [
    { label: "org", words: ["Acme"] },
    { label: "person", words: ["Ada"] },
  ];
  const session = new Session({ terms });
  assert.deepEqual(await session.request(["Who is Ada?", "Acme"]), ["Who is [PERSON_1]?", "[ORGANIZATION_1]"]);
  assert.equal(await session.result("ACME, [PERSON_9]"), "[ORGANIZATION_2], [PERSON_9]");
  assert.equal(await session.send("Acme", "-100"), "[ORGANIZATION_1]");
  assert.equal((await session.call("write", { content: "[ORGANIZATION_2]" })).params.content, "ACME");
});

test("terms obey the allowlist and entityActions, and the stricter action wins an overlap", async () => {
  const sent = (settings, text) => new Session({ ...ACME, ...settings }).result(text);
  assert.equal(await sent({ allowlist: { values: ["a@acme.org"] } }, "a@acme.org Acme"), "a@acme.org [CLIENT_1]");
  assert.equal(await sent({ allowlist: { entities: { client: ["acme"] } } }, "Acme"), "Acme");
  assert.equal(await sent({ entityActions: { CLIENT: "allow" } }, "a@acme.org Acme"), "[EMAIL_1] Acme");
  assert.equal(await sent({ entityActions: { EMAIL: "allow" } }, "a@acme.org b@b.org"), "[CLIENT_1] b@b.org");
  const { refusal } = await new Session({ ...ACME, entityActions: { CLIENT: "block" } }).prompt("a@acme.org");
  assert.match(refusal, /holds CLIENT/);
});

test("the audit holds no term, even from a session's key", async () => {
  const session = new Session(ACME, { key: "agent:main:acme" });
  await session.result("Acme");
  const trail = fs.readFileSync(path.join(session.state, "fogclaw/audit.jsonl"), "utf8");
  assert.match(trail, /"CLIENT":1/);
  assert.doesNotMatch(trail, /acme/i);
});

test("the command hides terms", () => {
  const cwd = folderWith({ "fogclaw.config.json": JSON.stringify(listing({ words: ["Acme"] }, { model: "none" })) });
  assert.equal(fogclaw(["redact"], { cwd, input: "for Acme\n" }).stdout, "for [CLIENT_1]\n");
});
