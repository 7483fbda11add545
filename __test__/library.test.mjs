import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import fc from "fast-check";
import plugin, { DEFAULT_CONFIG, loadConfig, redact, restore, scan, Scanner } from "../dist/index.js";
import { jsonLines, Session } from "./fixtures.mjs";

const found = (text, config) => scan(text, config).entities.map((entity) => [entity.label, entity.text]);

for (const row of jsonLines("__test__/cases/redaction.jsonl")) {
  test(row.kind, async () => {
    const session = new Session();
    const [sent] = await session.request([row.text]);
    for (const redacted of [redact(row.text).redacted_text, sent]) {
      for (const value of row.must_hide) assert.ok(!redacted.includes(value), redacted);
      for (const value of row.must_keep) assert.ok(redacted.includes(value), redacted);
    }
    if (row.distinct_placeholders) {
      const both = sent + (await session.request([row.next_call ?? ""]));
      assert.equal(new Set(both.match(/\[\w+_\d+\]/g)).size, row.distinct_placeholders);
    }
  });
}

test("an entity has its text, label, UTF-16 offsets, confidence and source", () => {
  const entity = { text: "ann@example.org", label: "EMAIL", start: 3, end: 18, confidence: 1, source: "regex" };
  assert.deepEqual(scan("😀 ann@example.org").entities, [entity]);
});

test("placeholders are numbered in reading order, and skip text that looks like one", () => {
  const { redacted_text, mapping } = redact("b@example.org [EMAIL_2] a@example.org b@example.org");
  assert.equal(redacted_text, "[EMAIL_1] [EMAIL_2] [EMAIL_3] [EMAIL_1]");
  assert.deepEqual(mapping, { "[EMAIL_1]": "b@example.org", "[EMAIL_3]": "a@example.org" });
});

test("a value is hidden wherever it stands, also before the place that gives it away", () => {
  const text = "login failed for Xk29fjq1\npassword=Xk29fjq1\nXk29fjq1x is another";
  for (const entities of [undefined, scan(text).entities]) {
    const { redacted_text, mapping } = redact(text, entities);
    assert.equal(redacted_text, "login failed for [SECRET_1]\npassword=[SECRET_1]\nXk29fjq1x is another");
    assert.equal(restore(redacted_text, mapping), text);
  }
});

test("a repeat of a number leaves JSON valid", () => {
  const { redacted_text } = redact('{"phone":"4155550142","last":4155550142}');
  assert.doesNotMatch(JSON.stringify(JSON.parse(redacted_text)), /4155550142/);
});

test("a mask has one asterisk a character and no mapping", () => {
  const { redacted_text, mapping } = redact("to a@example.org", undefined, "mask");
  assert.deepEqual([redacted_text, mapping], ["to *************", {}]);
});

test("a hash is stable and keyed", () => {
  const hashed = redact("219-09-9999", undefined, "hash").redacted_text;
  assert.match(hashed, /^\[SSN_[0-9a-f]{12}\]$/);
  assert.equal(redact("219-09-9999", undefined, "hash").redacted_text, hashed);
  assert.ok(!hashed.includes(createHash("sha256").update("219-09-9999").digest("hex").slice(0, 12)));
});

test("given entities are used, in any order, and overlaps leave nothing behind", () => {
  const entities = [
    { start: 4, end: 11, label: "per" },
    { start: 0, end: 7, label: "per" },
  ];
  assert.equal(redact("Ann Lee Roe, a@example.org", entities).redacted_text, "[PERSON_1], a@example.org");
  assert.throws(() => redact("abc", [{ start: 1, end: 9, label: "X" }]), /does not lie in a text of length 3/);
});

test("a number in JSON gets a quoted stand-in, and comes back as a number", () => {
  for (const text of ['{"card":4242424242424242}', JSON.stringify({ body: '{"card": 4242424242424242}' })]) {
    const { redacted_text, mapping } = redact(text);
    assert.doesNotMatch(JSON.stringify(JSON.parse(redacted_text)), /4242/);
    assert.equal(restore(redacted_text, mapping), text);
    JSON.parse(redact(text, undefined, "mask").redacted_text);
  }
});

const PIECES = [
  "ann@example.org",
  "219-09-9999",
  "4242 4242 4242 4242",
  "4242424242424242",
  "password=Fake!notLive9",
  "+44 20 7946 0958",
  "10.0.0.1",
  "2020-01-15",
  "[EMAIL_1]",
  "[SSN_1",
  '{"card":',
  '"',
  "}",
  "\\n",
  "\r\n",
  "\0",
  "\ud83d",
  "\udc00",
  "😀",
  "é",
  " ",
  " ",
  ", ",
];
const texts = fc
  .array(fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ unit: "binary" })), {
    maxLength: 24,
  })
  .map((parts) => parts.join(""));
const SEEDED = { seed: 20_26, numRuns: 3000 };

test("restoring a redaction gives the input", () => {
  const property = fc.property(texts, fc.constantFrom("token", "hash"), (text, strategy) => {
    const { redacted_text, mapping } = redact(text, undefined, strategy);
    assert.equal(restore(redacted_text, mapping), text);
  });
  fc.assert(property, SEEDED);
});

test("offsets slice right: sorted, apart, and each is the value that is mapped", () => {
  const property = fc.property(texts, (text) => {
    const { entities, mapping } = redact(text);
    entities.forEach(({ start, end }, index) => {
      assert.ok(start < end && start >= (entities[index - 1]?.end ?? 0));
      assert.ok(Object.values(mapping).includes(text.slice(start, end)));
    });
  });
  fc.assert(property, SEEDED);
});

test("a file that is read and written back through a session is unchanged", async () => {
  const session = new Session();
  const property = fc.asyncProperty(texts, async (text) => {
    const { params } = await session.call("write", { path: "a.txt", content: await session.result(text) });
    assert.equal(params.content, text);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 400 });
});

test("a text over 64 MB, or no text, is refused", () => {
  assert.throws(() => scan("a".repeat(64 * 2 ** 20 + 1)), /up to 64 MB/);
  assert.throws(() => redact(undefined), /needs a string/);
});

test("the allowlist takes values in any case, patterns, and values by label", () => {
  const text = "A@example.org internal-bot@example.com b@example.org xb@example.org 415-555-0142";
  const allowlist = {
    values: ["a@EXAMPLE.org"],
    patterns: ["^internal-", "b@example\\.org"],
    entities: { "phone number": ["415-555-0142"] },
  };
  assert.deepEqual(found(text, { allowlist }), [["EMAIL", "xb@example.org"]]);
});

test("a wrong setting is named with its path and the nearest choice", () => {
  assert.throws(() => loadConfig({ guardrailMode: "block" }), /`guardrailMode`.*Did you mean `guardrail_mode`/);
  assert.throws(() => loadConfig({ entityActions: { SSN: "blok" } }), /`entityActions.SSN`.*Did you mean `block`/);
  assert.throws(() => loadConfig({ allowlist: { patterns: ["ok", "("] } }), /`allowlist.patterns\[1\]`.*\/\(\//);
  assert.throws(() => loadConfig({ confidence_threshold: 2 }), /`confidence_threshold`.*between 0 and 1/);
});

test("settings get their defaults, and labels their one spelling", () => {
  assert.deepEqual(loadConfig(DEFAULT_CONFIG), DEFAULT_CONFIG);
  assert.equal(DEFAULT_CONFIG.revealToOwner, false);
  assert.deepEqual(loadConfig({ entityActions: { "credit card number": "block", zip: "warn" } }).entityActions, {
    CREDIT_CARD: "block",
    ZIP_CODE: "warn",
  });
});

test("a Scanner without a model finds what the rules find", async () => {
  const scanner = new Scanner(loadConfig({ model: "none" }));
  await scanner.initialize();
  assert.equal(scanner.isGlinerAvailable, false);
  assert.deepEqual(await scanner.scan("a@example.org"), scan("a@example.org"));
});

test("the plugin is the default export", () => {
  assert.deepEqual([plugin.id, plugin.name, typeof plugin.register], ["fogclaw", "FogClaw", "function"]);
});

test("restore takes the longest stand-in of any form, and restores nothing twice", () => {
  assert.equal(restore("<é> <é>> x", { "<é>": "x", "<é>>": "long", x: "<é>", "": "never" }), "x long <é>");
});

test("among very many values, a repeat is still hidden and each value has one placeholder", () => {
  const rows = Array.from({ length: 50_000 }, (_, n) => `${n}@example.org`).join("\n");
  const text = `${rows}\nmobile: 4155550142\npassword=Xk29fjq1\nrow 4155550142 had Xk29fjq1 from 0@example.org`;
  const { redacted_text, mapping } = redact(text);
  assert.equal(redacted_text.split("\n").at(-1), "row [PHONE_1] had [SECRET_1] from [EMAIL_1]");
  assert.equal(restore(redacted_text, mapping), text);
});

test("labels that cannot be spelled in a placeholder do not share one", () => {
  const entities = [
    { start: 0, end: 4, label: "客户" },
    { start: 5, end: 11, label: "项目" },
  ];
  const { redacted_text, mapping } = redact("Acme Falcon", entities);
  assert.deepEqual([redacted_text, restore(redacted_text, mapping)], ["[ENTITY_1] [ENTITY_2]", "Acme Falcon"]);
});
