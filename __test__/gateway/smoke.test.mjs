// The built package in the extensions folder, for a user who has not run setup.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Lab, placeholderIn, protectedBy, resultIn, searched } from "../lab/lab.mjs";

let lab;
before(async () => {
  const { plugins } = protectedBy({ entityActions: { SSN: "block", PHONE: "warn" } });
  lab = await Lab.running("smoke", { plugins });
});
after(() => lab.close());

test("a prompt reaches the model redacted", async () => {
  const turn = await lab.turn("Write to ann@example.org", "prompt");
  assert.match(turn.cloud, /Write to \[EMAIL_1\]/);
  assert.doesNotMatch(turn.cloud, /ann@example/);
});

test("a prompt with a blocked entity reaches no model", async () => {
  const turn = await lab.turn("My SSN is 219-09-9999", "blocked");
  assert.deepEqual(turn.requests, []);
  assert.match(turn.text, /holds SSN/);
  assert.doesNotMatch(turn.text, /219-09/);
});

test("a warned entity passes, with a notice", async () => {
  const turn = await lab.turn("Call 415-555-0142", "warned");
  assert.match(turn.cloud, /415-555-0142/);
  assert.match(turn.cloud, /This message holds PHONE/);
});

test("a tool result is redacted, placeholders are explained, and a write is restored", async () => {
  lab.write("a.txt", "ann@example.org");
  const copy = (request) => ({ tool: "write", args: { path: "b.txt", content: placeholderIn(request, "EMAIL") } });
  const turn = await lab.turn("Copy a.txt", "hooks", { tool: "read", args: { path: "a.txt" } }, copy, { text: "done" });
  assert.doesNotMatch(turn.cloud, /ann@example\.org/);
  assert.match(turn.cloud, /## Placeholders/);
  assert.equal(lab.read("b.txt"), "ann@example.org");
});

test("the three tools answer without the value", async () => {
  const text = "Mail bo@example.org, SSN 219-09-9999";
  const calls = [
    searched("fogclaw_scan", { text }),
    searched("fogclaw_preview", { text }),
    searched("fogclaw_redact", { text, strategy: "mask" }),
  ];
  const { requests } = await lab.turn("Check this", "tools", ...calls, { text: "done" });
  const [scanned, previewed, redacted] = requests
    .slice(1)
    .map((request) => JSON.parse(JSON.parse(resultIn(request))).result.details);
  assert.deepEqual(scanned.entities[0], { label: "EMAIL", start: 5, end: 19, confidence: 1, source: "regex" });
  assert.equal(previewed.totalEntities, 2);
  assert.deepEqual(previewed.actionPlan.blocked, { count: 1, labels: ["SSN"] });
  assert.equal(previewed.redactedText, "Mail [EMAIL_1], SSN [SSN_1]");
  assert.equal(redacted.redacted_text, "Mail **************, SSN ***********");
  assert.doesNotMatch(requests.slice(1).map(resultIn).join(), /bo@example|219-09/);
});
