// What the shim shows the engine of a model request.
import assert from "node:assert/strict";
import { test } from "node:test";
import { segmentsOf } from "../dist/provider/request.js";
import { Session } from "./fixtures.mjs";

/** These blocks as a cloud model gets them. */
async function sent(role, ...content) {
  const { segments, rebuild } = segmentsOf({ messages: [{ role, content }] });
  return rebuild(await new Session().prepare(segments)).messages[0].content;
}

const call = (args) => ({ type: "toolCall", id: "call_1", name: "pay", arguments: args });

test("numbers in an earlier call are read, and its strings with their keys", async () => {
  const args = {
    card: 4242424242424242,
    password: 'hunter2!"x',
    count: 3,
    "ann@example.org": [true, "a\nbo@example.org"],
  };
  const hidden = { card: "[CREDIT_CARD_1]", password: "[SECRET_1]", count: 3, "[EMAIL_1]": [true, "a\n[EMAIL_2]"] };
  assert.deepEqual(await sent("assistant", call(args)), [call(hidden)]);
});

test("what nests too deeply to be read is left out", async () => {
  const nested = JSON.parse(`${"[".repeat(20_000)}"ann@example.org"${"]".repeat(20_000)}`);
  assert.match(JSON.stringify(await sent("assistant", call({ to: nested }))), /\["\[left out by FogClaw/);
});

test("a block of an unknown type is read, and so is what a known one holds beside its text", async () => {
  const blocks = (email, card) => [
    { type: "document", source: { type: "text", data: `Write to ${email}` }, card },
    { type: "text", text: "See above", citations: [{ cited_text: email }] },
  ];
  const given = blocks("ann@example.org", 4242424242424242);
  assert.deepEqual(await sent("user", ...given), blocks("[EMAIL_1]", "[CREDIT_CARD_1]"));
});

test("pictures, and what a provider has signed or encrypted, go back as they came", async () => {
  const opaque = `AKIA${"Q".repeat(16)}/4242424242424242/`.repeat(3);
  const blocks = [
    { type: "image", mimeType: "image/png", data: opaque },
    { type: "search_result", content: [{ encrypted_content: opaque }], signature: opaque },
  ];
  assert.deepEqual(await sent("assistant", ...blocks), blocks);
});
