// Documents and pictures, through the command and the engine with a real OCR model.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { DOCUMENTS, fogclaw, folderWith, Session, textIn, withOcr } from "./fixtures.mjs";

const VALUES = /marta|reyes|536|8170|4242|wrenTide/i;
const cwd = folderWith({ "fogclaw.config.json": JSON.stringify(withOcr()) });
const run = (...words) => fogclaw([...words.slice(0, -1), path.join(DOCUMENTS, words.at(-1))], { cwd });

for (const name of [
  "letter.docx",
  "letter.pdf",
  "scanned.pdf",
  "slides.pptx",
  "tenants.xlsx",
  "mail.eml",
  "screen.png",
]) {
  test(`redact --text hides the values of ${name}, and keeps its other text`, () => {
    const { status, stdout } = run("redact", "--text", name);
    assert.equal(status, 0);
    for (const kept of [/\[EMAIL_\d]/, /\[SSN_1]/, /\[CREDIT_CARD_1]/, /lease\s+starts\s+in\s+spring/])
      assert.match(stdout, kept);
    assert.doesNotMatch(stdout, VALUES);
  });
}

test("scan reads a document, and one that it cannot read is never clean", () => {
  assert.match(run("scan", "slides.pptx").stdout, /slides\.pptx:2:1: EMAIL/);
  const locked = run("scan", "locked.pdf");
  assert.deepEqual([locked.status, /locked\.pdf: it is encrypted/.test(locked.stderr)], [2, true]);
  assert.match(run("redact", "letter.pdf").stderr, /add `--text`/);
});

test("a turned and tilted photo is painted over with placeholders that can be restored, the same on every turn", async () => {
  const session = new Session(withOcr());
  const attachments = [{ data: fs.readFileSync(path.join(DOCUMENTS, "photo.jpg"), "base64") }];
  const request = { session: session.names, model: "cloud/big", run: session.run, segments: [], attachments };
  const sent = async () => (await session.engine.prepareRequest(request, session.models)).replacements[0];
  const { data } = await sent();
  const painted = Buffer.from(data, "base64");
  assert.deepEqual([painted.includes("Exif"), painted.includes("Marta")], [false, false]);
  const text = textIn(painted);
  assert.doesNotMatch(text, VALUES);
  assert.match(text, /SSN_1[^]*lease starts in spring/);
  assert.equal((await sent()).data, data);
  assert.equal((await session.call("write", { path: "a.txt", content: "[SSN_1]" })).params.content, "536-22-8170");
});
