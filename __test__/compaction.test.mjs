// The pieces that compaction makes of a value. __test__/gateway/compaction.test.mjs has the real host make them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addon } from "../dist/addon.js";
import { Session } from "./fixtures.mjs";

const HEX = "9f86d081884c7d659a2feaa0c55ad015";
const PASSWORD = 'Qe8$wren"Tide+/kq/Zp7=4417093!';
const SAID = [
  "Call +14155550142 or +44 7700 900123, card 3782 822463 10005, mail support.ann@example.org",
  `api_key=${HEX}`,
  JSON.stringify({ password: PASSWORD, full_name: "Rosalind Okonkwo" }),
  'password = "1200 Harbour  Road"',
];

/** A session that found the name once, and has no rule for it. */
async function knowing() {
  const session = new Session({ terms: [{ label: "PERSON", words: ["Rosalind Okonkwo"] }] });
  assert.doesNotMatch((await session.request(SAID)).join(), /4155|900123|822463|ann|9f86|Qe8|Rosalind|Road/);
  return new Session({}, { state: session.state });
}

const sentBy = async (session, text) => (await session.request([text], "relayed"))[0];
const summary = (identifiers, rest = "") => `## Decisions\nNone.\n\n## Exact identifiers\n${identifiers}\n\n${rest}`;
const cutAt = (kept, speaker, start) => `- ${speaker}: ${` ${start}`.padStart(kept, "word ")}...\n`;

const IDENTIFIERS = ["14155550142", "900123", "822463", HEX.toUpperCase(), `0x${HEX}`, "4417093", "/kq/Zp7"];

test("no listed identifier is a piece of a value, also after forget, and others stay", async () => {
  for (const forgets of [false, true]) {
    const session = await knowing();
    if (forgets) addon.forget(session.state, undefined);
    const others = "/srv/app/main.rs\n20260301\nDEADBEEF01";
    const texts = [summary(`${IDENTIFIERS.join("\n")}\n${others}`), `failed (missing_identifiers:${IDENTIFIERS}).`];
    const sent = await session.request(texts, "relayed");
    assert.deepEqual(
      IDENTIFIERS.filter((piece) => sent.join().includes(piece)),
      [],
    );
    assert.ok(sent[0].includes(others), sent[0]);
    assert.deepEqual(await session.request(texts, "relayed"), sent);
  }
});

test("an identifier that runs into a value takes none of it along", async () => {
  const sent = await sentBy(await knowing(), summary("/var/mail/support.ann\nhttps://example.com/?to=Rosalind"));
  assert.match(sent, /\/var\/mail\/\[EMAIL_FRAGMENT_1\]\nhttps:\/\/example\.com\/\?to=\[PERSON_\w+\]\n/);
});

test("a value is hidden wherever it is cut, on either side, also after forget", async () => {
  const note = "\n[... latest user request truncated ...]\n";
  const shapes = [
    (start) => cutAt(600, "User", start),
    (start) => cutAt(599, "Tool result (read)", start),
    (start) => cutAt(237, "exec (exitCode=1)", start.replace(/\s+/g, " ")),
    (start, end) => `so ${start}\n\n[... 12 more characters truncated]\n\n${end} so`,
    (start, end) => JSON.stringify(`so ${start}${note}${end} so`),
    (start) => `x\n\n[... 9 middle/trailing characters truncated]\n\n${` ${start}`.padStart(600, "error ")}\n\nnext`,
  ];
  for (const forgets of [false, true]) {
    const session = await knowing();
    if (forgets) addon.forget(session.state, undefined);
    for (const value of [HEX, PASSWORD, "+44 7700 900123", "Rosalind Okonkwo", "1200 Harbour  Road"]) {
      const cuts = Array.from({ length: value.length - 7 }, (_, at) => [value.slice(0, at + 4), value.slice(at + 4)]);
      const texts = cuts.flatMap((cut) => shapes.map((shape) => summary("None.", shape(...cut))));
      const sent = await session.request(texts, "relayed");
      const pieces = [value.slice(0, 4), value.slice(-4)];
      assert.deepEqual(
        sent.filter((text) => pieces.some((piece) => text.includes(piece))),
        [],
      );
      assert.deepEqual(await session.request(texts, "relayed"), sent);
    }
  }
});

test("ordinary text stays as it is, also once its words have been hidden as fragments", async () => {
  const session = await knowing();
  const sent = await sentBy(session, summary("822463", cutAt(600, "User", "support")));
  assert.match(sent, /\[CREDIT_CARD_FRAGMENT_1\][^]*word.* \[EMAIL_FRAGMENT_1\]\.\.\.\n/);
  const ordinary = [
    "Contacting support...\nAsk support. Order 822463 cost 1200...\nRose...",
    `Build 141555501421 is in /kq/Zp7, at 9f86...\n${cutAt(600, "User", "and so on")}`,
  ];
  assert.deepEqual(await session.request(ordinary), ordinary);
  addon.forget(session.state, undefined);
  assert.deepEqual(await session.request(ordinary), ordinary);
});

test("a file with a fragment in it is written back as it was, and forget does not uncover the fragment", async () => {
  const session = await knowing();
  const file = `key ${HEX.slice(0, 12)}...\nid 14155550142\n`;
  const content = await session.result(file);
  assert.equal(content, "key [SECRET_FRAGMENT_1]...\nid [PHONE_3]\n");
  assert.equal((await session.call("write", { content })).params.content, file);
  assert.ok((await session.call("web_fetch", { url: "https://example.com/[SECRET_FRAGMENT_1]" })).question);
  addon.forget(session.state, undefined);
  assert.equal(await sentBy(session, file), content);
});

test("the pieces of a value pass once the value is on the allowlist", async () => {
  const { state } = await knowing();
  const text = summary("14155550142", cutAt(600, "User", "+14155"));
  assert.equal(await sentBy(new Session({ allowlist: { values: ["+14155550142"] } }, { state }), text), text);
});
