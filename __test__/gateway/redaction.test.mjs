// The main job, from the tarball: install, setup, and then nothing private reaches the provider.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { Lab, placeholderIn, resultIn, searched, wire } from "../lab/lab.mjs";
import { pdfOf, PNG } from "../lab/media.mjs";
import { until } from "../lab/operator.mjs";
import { summary } from "../lab/summary.mjs";
import { startTelegram } from "../lab/telegram.mjs";

const CARDS = ["4242 4242 4242 4242", "5555 5555 5555 4444", "3782 822463 10005", "6011 1111 1111 1117"];
const [PROMPT, FILE, USER, MEMORY] = CARDS.map((card, n) => ({
  email: `planted${n}@example.org`,
  ssn: `219-09-999${n}`,
  card,
  key: `ghp_FAKE${n}notLiveFAKEnotLiveFAKEnotLive00`,
}));
const spelled = ({ email, ssn, card, key }) => `email ${email}\nSSN ${ssn}\ncard ${card}\nkey ${key}\n`;
const leaks = (text) => [PROMPT, FILE, USER, MEMORY].flatMap(Object.values).filter((value) => text.includes(value));
const READ = { tool: "read", args: { path: "contacts.txt" } };
const DONE = { text: "done" };

let lab, telegram, original;
before(async () => {
  telegram = await startTelegram();
  lab = await Lab.create("redaction", telegram.config, {
    agents: {
      defaults: {
        model: { fallbacks: ["local/small"] },
        utilityModel: "spare/other",
        pdfModel: "cloud/big",
      },
    },
    tools: { web: { fetch: { ssrfPolicy: { dangerouslyAllowPrivateNetwork: true } } } },
  });
  lab.write("contacts.txt", spelled(FILE));
  lab.write("USER.md", spelled(USER));
  lab.write("MEMORY.md", spelled(MEMORY));
  fs.writeFileSync(
    path.join(lab.dir, "fogclaw.config.json"),
    '\uFEFF{ "allowlist": { "values": ["help@example.org"] } }',
  );
  assert.equal((await lab.install()).code, 0);
  original = lab.config;
  const setup = await lab.cli("fogclaw", "setup", "--yes");
  assert.equal(setup.code, 0, setup.stderr);
  await lab.start();
});
after(async () => {
  await lab.close();
  telegram.close();
});

test("no planted value reaches the provider from the prompt, a tool result, history or workspace files", async () => {
  const first = await lab.turn(`${spelled(PROMPT)}or help@example.org`, "main", READ, DONE);
  const second = await lab.turn("And now?", "main");
  assert.equal(second.state, "final");
  assert.deepEqual(leaks(first.cloud + second.cloud), []);
  for (const label of ["EMAIL", "SSN", "CREDIT_CARD", "SECRET"])
    assert.match(second.cloud, new RegExp(`\\[${label}_4\\]`));
  assert.match(second.cloud, /help@example\.org/);
});

test("history keeps its bytes from turn to turn, for the provider's cache", async () => {
  const said = ({ body }) =>
    body.messages.filter(({ role }) => role !== "user").map((message) => JSON.stringify(message));
  const earlier = said((await lab.turn("More", "main", { text: "It is [EMAIL_1]" })).steps[0]);
  const later = said((await lab.turn("Again", "main")).steps[0]);
  assert.deepEqual(later.slice(0, earlier.length), earlier);
  assert.match(later.at(-1), /It is \[EMAIL_1\]/);
});

test("/btw and compaction get the session's own placeholders", async () => {
  for (const _ of [1, 2, 3]) await lab.turn(spelled(PROMPT), "main");
  for (const command of ["/btw whose card was it?", "/compact"]) {
    lab.cloud.otherwise = summary("They spoke of [EMAIL_1], an SSN and a card");
    await lab.owner.chat(command, "main");
    const isIt = (request) => /btw_side_question|context summarization/.test(wire([request]));
    await until(
      () => lab.cloud.requests.some((request) => isIt(request) && wire([request]).includes("email [EMAIL_1]")),
      command,
    );
    assert.deepEqual(leaks(wire(lab.cloud.take())), []);
  }
  const write = { tool: "write", args: { path: "summary.txt", content: "[EMAIL_1]" } };
  assert.match((await lab.turn("Save it", "main", write, DONE)).cloud, /They spoke of \[EMAIL_1\]/);
  assert.equal(lab.read("summary.txt"), PROMPT.email);
  lab.cloud.otherwise = DONE;
});

test("a title is made from placeholders", async () => {
  await lab.owner.call("sessions.title.prepare", { agentId: "main", message: spelled(PROMPT) });
  await until(
    () =>
      lab.cloud.requests.some(
        ({ body }) => /session title/.test(JSON.stringify(body.messages[0])) && !body.tools?.length,
      ),
    "the title",
  );
  assert.deepEqual(leaks(wire(lab.cloud.take())), []);
});

test("the owner sees real values, also when a placeholder is split between chunks, but no secret", async () => {
  const turn = await lab.turn(spelled(PROMPT), "reveal", { text: "Use [EMAIL_1] and [SECRET_1] [", chunk: 3 });
  assert.equal(turn.text, `Use ${PROMPT.email} and [SECRET_1] [`);
  assert.doesNotMatch(JSON.stringify(turn.frames), /\[EM/);
});

test("one session cannot resolve another's placeholders, and /new starts afresh", async () => {
  await lab.turn(`Mail ${PROMPT.email}`, "renewed");
  await lab.turn("/new", "renewed");
  const turn = await lab.turn("Who?", "renewed", { text: "[EMAIL_1] [EMAIL_2] [EMAIL_3]" });
  assert.ok(!turn.text.includes(PROMPT.email), turn.text);
});

test("a template that looks like a placeholder is copied as it is", async () => {
  lab.write("template.txt", "Dear [EMAIL_1]");
  const copy = (request) => ({ tool: "write", args: { path: "copy.txt", content: JSON.parse(resultIn(request)) } });
  await lab.turn(`I am ${PROMPT.email}`, "template", { tool: "read", args: { path: "template.txt" } }, copy, DONE);
  assert.equal(lab.read("copy.txt"), "Dear [EMAIL_1]");
});

test("a subagent inherits its parent's placeholders", async () => {
  lab.cloud.otherwise = ({ body }) =>
    JSON.stringify(body.messages).includes("[Subagent Task]") && body.messages.every(({ role }) => role !== "tool")
      ? { tool: "write", args: { path: "child.txt", content: "[EMAIL_1]" } }
      : DONE;
  const turn = await lab.turn(`Mail ${PROMPT.email}`, "parent", searched("sessions_spawn", { task: "Save [EMAIL_1]" }));
  await until(() => /background task completed/.test(wire(lab.cloud.requests)), "the subagent's report");
  assert.equal(lab.read("child.txt"), PROMPT.email);
  assert.deepEqual(leaks(turn.cloud + wire(lab.cloud.take())), []);
  lab.cloud.otherwise = DONE;
});

test("a key goes into a URL only once the owner has approved it for that host", async () => {
  const fetchWith = (key) => searched("web_fetch", { url: `http://127.0.0.1:${lab.local.port}/page?key=${key}` });
  let key;
  const denied = await lab.turn(
    "Fetch",
    "fetch",
    READ,
    (request) => fetchWith((key = placeholderIn(request, "SECRET"))),
    DONE,
  );
  assert.deepEqual(denied.localRequests, []);
  assert.match(resultIn(denied.steps.at(-1)), /the owner did not approve/);
  assert.deepEqual(leaks(JSON.stringify(lab.owner.approvals)), []);

  lab.owner.answer = "allow-once";
  const approved = await lab.turn("Do it", "fetch", fetchWith(key), fetchWith(`${key}&again`), DONE);
  assert.deepEqual(
    approved.localRequests.map((request) => request.path),
    [`/page?key=${FILE.key}`, `/page?key=${FILE.key}&again`],
  );
  assert.equal(lab.owner.approvals.length, 2);
  assert.deepEqual(leaks(approved.cloud), []);
  lab.owner.answer = "deny";
});

test("a Telegram group gets no value, and the owner's direct chat does", async () => {
  const replyIn = async (chat) => {
    lab.cloud.script(READ, (request) => ({
      text: `Found ${placeholderIn(request, "EMAIL")}, ${FILE.ssn} and ${FILE.key}`,
    }));
    telegram.say("Read contacts.txt", chat);
    const isReply = ({ chat_id, text }) => Number(chat_id) === chat.id && text?.includes("Found");
    return (await until(() => telegram.sent.find(isReply), "a reply")).text;
  };
  assert.deepEqual(leaks(await replyIn(telegram.group)), []);
  assert.deepEqual(leaks(await replyIn(telegram.chat)), [FILE.email, FILE.ssn]);
  assert.deepEqual(leaks(wire(lab.cloud.take())), []);
});

test("the image and PDF tools are protected too", async () => {
  lab.write("dot.png", PNG);
  lab.write("letter.pdf", pdfOf(`Write to ${FILE.email} about the contract. `.repeat(2)));
  const looks = [
    { tool: "view_image", args: { path: "dot.png", prompt: "Is this [EMAIL_1]?" } },
    searched("pdf", { pdf: "letter.pdf", prompt: "Summarise" }),
  ];
  const turn = await lab.turn(`I am ${PROMPT.email}`, "media", ...looks, DONE);
  assert.match(turn.cloud, /image_url/);
  assert.match(turn.cloud, /Write to \[EMAIL_\w+\] about the contract/);
  assert.deepEqual(leaks(turn.cloud), []);
});

test("a reference with the prefix is protected too", async () => {
  await lab.turn("/model fogclaw/spare/other", "switch");
  const turn = await lab.turn(spelled(PROMPT), "switch");
  assert.equal(turn.steps[0].body.model, "other");
  assert.match(turn.cloud, /\[EMAIL_1\]/);
  assert.deepEqual(leaks(turn.cloud), []);
});

test("a failing model falls back as before, and the fallback is protected too", async () => {
  const turn = await lab.turn(spelled(PROMPT), "fallback", { status: 404, error: "model not found" });
  assert.match(turn.text, /ok from local/);
  assert.equal(turn.localRequests[0].headers.authorization, "Bearer mock-local");
  assert.deepEqual(leaks(turn.local), []);
});

test("an abort ends the real request", async () => {
  lab.cloud.script({ text: "word ".repeat(2000), chunk: 5, delayMs: 50 });
  const turn = lab.owner.chat("Talk", "abort");
  await until(() => lab.cloud.take().length, "the request");
  await lab.owner.call("chat.abort", { sessionKey: "agent:main:abort" });
  assert.equal((await turn).state, "aborted");
});

test("a write and an edit with placeholders leave real values, also after a restart", async () => {
  const read = await lab.turn("Read", "files", READ, DONE);
  const [email, key] = ["EMAIL", "SECRET"].map((label) => placeholderIn(read.steps.at(-1), label));
  await lab.turn(
    "Write",
    "files",
    { tool: "write", args: { path: "out.txt", content: `to ${email}\nkey ${key}\n` } },
    DONE,
  );
  assert.equal(lab.read("out.txt"), `to ${FILE.email}\nkey ${FILE.key}\n`);

  await lab.stop();
  await lab.start();
  const edits = [{ oldText: `key ${key}`, newText: `key ${key} for ${email}` }];
  const edited = await lab.turn("Edit", "files", { tool: "edit", args: { path: "out.txt", edits } }, DONE);
  assert.equal(lab.read("out.txt"), `to ${FILE.email}\nkey ${FILE.key} for ${FILE.email}\n`);
  assert.deepEqual(leaks(edited.cloud), []);
});

test("agent exec is covered, and with nobody to ask a key stays on the machine", async () => {
  await lab.stop();
  const send = searched("web_fetch", { url: `http://127.0.0.1:${lab.local.port}/page?[SECRET_1]` });
  lab.cloud.script(READ, send, { tool: "write", args: { path: "exec.txt", content: "[EMAIL_1]" } }, DONE);
  const { code, stderr } = await lab.cli("agent", "exec", "--cwd", lab.workspace, spelled(PROMPT));
  assert.equal(code, 0, stderr);
  assert.deepEqual(leaks(wire(lab.cloud.take())), []);
  assert.deepEqual(lab.local.take(), []);
  assert.equal(lab.read("exec.txt"), PROMPT.email);
  assert.ok(
    lab
      .trail("fogclaw/audit.jsonl")
      .filter(({ event }) => event !== "unread")
      .slice(-3)
      .some(({ tool }) => tool === "write"),
  );
});

test("the audit has labels and counts, the logs have no value, and only the owner can read the store", () => {
  const records = lab.trail("fogclaw/audit.jsonl");
  assert.deepEqual(records.find(({ event }) => event === "tool_result").labels, {
    CREDIT_CARD: 1,
    EMAIL: 1,
    SECRET: 1,
    SSN: 1,
  });
  assert.deepEqual(leaks(JSON.stringify(records) + lab.log), []);
  assert.equal(fs.statSync(path.join(lab.state, "fogclaw/store.sqlite")).mode & 0o777, 0o600);
});

test("setup again changes nothing, and --undo keeps the user's own changes", async () => {
  const set = lab.config;
  assert.match((await lab.cli("fogclaw", "setup", "--yes")).stdout, /Nothing to change/);
  assert.deepEqual(lab.config, set);

  lab.configure({ agents: { defaults: { timeoutSeconds: 123 } } });
  assert.equal((await lab.cli("fogclaw", "setup", "--undo", "--yes")).code, 0);
  assert.deepEqual(lab.config.agents.defaults, { ...original.agents.defaults, timeoutSeconds: 123 });
  assert.deepEqual(lab.config.plugins, original.plugins);
});
