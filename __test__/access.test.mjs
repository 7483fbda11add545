// The model's requests to see a value.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Session } from "./fixtures.mjs";

const TEXT = "ann@example.org and bo@example.org";

async function asking(settings, options) {
  const session = new Session(settings, options);
  await session.request([TEXT]);
  const tool = (name, params) => session.tool(name, params);
  const ask = (placeholder) => tool("request_access", { placeholder, entity_type: "EMAIL", reason: `To sort ${TEXT}` });
  const say = (words) => session.say(words);
  return { session, tool, ask, say };
}

test("the agent cannot approve its own request", async () => {
  const { session, tool, ask } = await asking();
  const { request_id, status } = await ask("[EMAIL_1]");
  assert.deepEqual([request_id, status], ["REQ-1", "pending"]);
  assert.match((await tool("resolve", { request_id, action: "approve" })).error, /owner has not approved/);
  assert.equal((await tool("requests", { status: "pending" })).requests[0].original_text, undefined);
  assert.deepEqual(await session.request([TEXT]), ["[EMAIL_1] and [EMAIL_2]"]);
});

test("the owner's approval reveals that value to that session's model, and to no channel", async () => {
  const { session, tool, ask, say } = await asking();
  const other = await asking({}, { state: session.state, key: "agent:main:other" });
  await ask("EMAIL_1");
  assert.match(await say("requests"), /^REQ-1: .*\[EMAIL_1\].*To sort \[EMAIL_1\] and \[EMAIL_2\]/);
  assert.match(await other.say("approve REQ-1"), /no open request/);
  assert.match(await say("approve req-1"), /^REQ-1 is approved/);

  assert.deepEqual(await session.request([TEXT, "[EMAIL_1]"]), ["ann@example.org and [EMAIL_2]", "ann@example.org"]);
  assert.equal((await tool("requests", { status: "approved" })).requests[0].original_text, "ann@example.org");
  assert.equal(await session.result(TEXT, "fogclaw_requests"), "ann@example.org and [EMAIL_2]");
  assert.deepEqual(await other.session.request([TEXT]), ["[EMAIL_1] and [EMAIL_2]"]);
  assert.equal(await session.send(TEXT, "-100"), "[EMAIL_1] and [EMAIL_2]");
  await session.end();
  assert.deepEqual(await session.request([TEXT]), ["[EMAIL_1] and [EMAIL_2]"]);
});

test("requests are denied or queried in a batch, and a denial is final", async () => {
  const { tool, ask, say } = await asking();
  await ask("[EMAIL_1]");
  await ask("[EMAIL_2]");
  await tool("resolve", { request_id: "REQ-2", action: "follow_up", message: "Why?" });
  assert.equal((await tool("requests", { status: "follow_up" })).requests[0].follow_up_message, "Why?");
  const { results } = await tool("resolve", {
    request_ids: ["REQ-1", "REQ-2", "REQ-9"],
    action: "deny",
    message: "No",
  });
  assert.deepEqual(
    results.map(({ status, error }) => status ?? error),
    ["denied", "denied", "There is no such request in this session."],
  );
  assert.match(await say("approve REQ-1"), /no open request/);
  assert.match((await tool("resolve", { request_id: "REQ-1", action: "follow_up" })).error, /already denied/);
  assert.equal((await tool("requests", {})).total, 2);
});

test("maxPendingRequests caps the open ones, and mistakes are named", async () => {
  const { tool, ask, say } = await asking({ maxPendingRequests: 1 });
  assert.match((await ask("[EMAIL_7]")).error, /stands for no value/);
  await ask("[EMAIL_1]");
  assert.match((await ask("[EMAIL_2]")).error, /maximum of 1 /);
  await say("deny REQ-1");
  assert.equal((await ask("[EMAIL_2]")).request_id, "REQ-2");
  assert.match((await tool("requests", { status: "open" })).error, /status: `open` is not one of/);
  assert.match((await tool("resolve", { action: "deny" })).error, /request_id/);
});
