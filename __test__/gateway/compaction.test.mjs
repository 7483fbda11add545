// Compaction as OpenClaw ships it, judged by what the provider received.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Lab, protectedBy } from "../lab/lab.mjs";
import { summary } from "../lab/summary.mjs";

const HEX = "9f86d081884c7d659a2feaa0c55ad015";
const PASSWORD = "wrenTideMarrowQuill";
const PIECES = /4155550142|822463|9f86d081|wrenTide|rowQuill/gi;

/** A message in which `value` begins ten units before the place at which the host cuts. */
const straddling = (value, cut) => `${" ".padStart(cut - 10, "and so ")}${value} is the one`;

let lab;
before(async () => {
  lab = await Lab.running("compaction", protectedBy());
  lab.cloud.otherwise = ({ body }) => (body.tools?.length ? { text: "done" } : summary("They spoke of keys that work"));
});
after(() => lab.close());

/** All that the provider received, and the first request after the compaction. */
async function compacted(session, beforeCompaction = async () => {}) {
  const messages = [
    `user,password\nadmin,${PASSWORD}\nroot,${HEX}\n`,
    `Call +14155550142 about order 77120458, card 3782 822463 10005, key ${HEX}`,
    straddling(PASSWORD, 600),
    straddling(HEX, 600),
    `Which keys work?${straddling(PASSWORD, 962)} ${"more ".repeat(100)}${PASSWORD}${" end".padEnd(970, " on")}`,
  ];
  const turns = [];
  for (const message of messages) turns.push(await lab.turn(message, session));
  await beforeCompaction();
  for (const message of ["/compact", "Go on", "And on"]) turns.push(await lab.turn(message, session));
  const [first, second] = turns.slice(-2).map(({ steps }) => JSON.stringify(steps[0].body.messages[1]));
  assert.match(first, /They spoke of keys.*## Exact identifiers.*77120458.*## Recent turns preserved verbatim/);
  assert.equal(second, first);
  assert.deepEqual(
    turns.flatMap(({ cloud }) => cloud.match(PIECES) ?? []),
    [],
  );
  return first;
}

test("no piece of a value reaches the provider from a summary, which keeps its bytes from turn to turn", async () => {
  const sent = await compacted("plain");
  assert.match(sent, /## Exact identifiers.*\[PHONE_2\].*\[CREDIT_CARD_FRAGMENT_1\]/);
  assert.match(sent, /\[SECRET_FRAGMENT_\d\]\.\.\./);
});

test("nor does one after forget", async () => {
  await compacted("forgotten", async () => {
    assert.match((await lab.cli("fogclaw", "forget", "--session", "forgotten", "--yes")).stdout, /forgotten: [1-9]/);
    assert.deepEqual((await lab.turn("Still there?", "forgotten")).cloud.match(PIECES), null);
  });
});
