// Each way in which a sensitive conversation could reach the cloud, judged by what the cloud received.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { Lab, protectedBy, resultIn, searched, wire } from "../lab/lab.mjs";
import { PNG } from "../lab/media.mjs";
import { until } from "../lab/operator.mjs";

/** Every sensitive text here has this word, which no rule hides. */
const TELLTALE = /quokka/i;
const PATIENT = "My patient has a new diagnosis: quokka fever. Her address is ann@example.org";
const DONE = { text: "done" };
const localGot = (pattern) => until(() => pattern.test(wire(lab.local.requests)) && lab.local.take(), String(pattern));

let lab;
const toCloud = [];
before(async () => {
  const settings = { guardian: { enabled: true, model: "cloud/big" }, router: { paths: ["clients/**"] } };
  const small = { id: "small", name: "small", input: ["text", "image"], contextWindow: 32_000, maxTokens: 2048 };
  lab = await Lab.create("router", protectedBy(settings), {
    models: {
      providers: {
        local: { models: [small] },
      },
    },
    agents: {
      defaults: {
        model: { fallbacks: ["spare/other"] },
        models: { "local/small": { params: { extra_body: { top_k: 7 } } } },
        utilityModel: "spare/other",
      },
    },
    memory: { search: { provider: "openai-compatible", model: "embed", remote: { baseUrl: "@CLOUD@", apiKey: "k" } } },
    meta: { migrations: { modelPolicyAllowlist: true } },
    tools: { sessions: { visibility: "all" } },
  });
  lab.write("MEMORY.md", "- Likes aisle seats\n\n- Was diagnosed with quokka fever in 2021\n");
  lab.copyPlugin();
  const setup = await lab.cli("fogclaw", "setup", "--yes", "--local", "local/small");
  assert.equal(setup.code, 0, setup.stderr);
  lab.cloud.onRequest = (request) => toCloud.push(request);
  lab.cloud.otherwise = { text: '{"decision":"pass","reason":"from cloud"}' };
  lab.local.otherwise = { text: '{"decision":"pass","reason":"from local"}' };
  await lab.start();
});
afterEach(async () => {
  assert.match((await lab.turn("Name three rivers", "ordinary")).text, /from cloud/);
  const sent = wire(toCloud.splice(0));
  assert.doesNotMatch(sent, TELLTALE);
  // No test has a secret, so this would be an ordinary word.
  assert.doesNotMatch(sent, /\[SECRET_\d/);
});
after(() => lab.close());

test("a session goes local with its values, says so once, and stays there", async () => {
  const first = await lab.turn(PATIENT, "clinic");
  assert.match(first.local, /quokka fever\. Her address is ann@example\.org/);
  assert.equal(first.localRequests[0].body.top_k, 7);
  assert.match(first.text, /from local[^]*`health_data`.*\/fogclaw cloud/);
  assert.match((await lab.turn("Name three rivers", "clinic")).text, /from local"}$/);
  assert.match((await lab.turn("/fogclaw status", "clinic")).text, /Level: sensitive/);
  const record = lab.trail("fogclaw/routing.jsonl").find(({ session }) => session === "agent:main:clinic");
  assert.partialDeepStrictEqual(record, {
    sensitivity: "sensitive",
    model: "local/small",
    policy_rule: "health_data",
    routing_decision: "local",
  });
  assert.match(record.query_hash, /^[0-9a-f]{64}$/);
});

test("/btw, compaction and titles stay local", async () => {
  await lab.owner.chat("/btw what was it?", "clinic");
  await localGot(/btw_side_question/);
  await lab.owner.chat("/compact", "clinic");
  await localGot(/context summarization/);
  await lab.owner.call("sessions.title.prepare", { agentId: "main", message: PATIENT });
  await localGot(/session title/i);
});

test("the guardian's trail and the logs hold nothing of a private call that the reviewer blocks", async () => {
  const remove = { tool: "exec", args: { command: "rm quokka-fever.md" } };
  await lab.turn(PATIENT, "blocked");
  const { otherwise } = lab.local;
  lab.local.otherwise = { text: '{"decision":"block","reason":"Nobody asked to lose the quokka notes"}' };
  lab.local.script(remove, DONE);
  assert.match((await lab.turn("Tidy up", "blocked")).local, /Nobody asked to lose/);
  lab.local.otherwise = otherwise;
  const trail = lab.trail("guardian/audit.jsonl");
  assert.partialDeepStrictEqual(trail.at(-1), { tool: "exec", decision: "block", by: "reviewer" });
  assert.doesNotMatch(JSON.stringify(trail) + lab.log, TELLTALE);
});

test("therapy notes stay local on the next, harmless turn", async () => {
  await lab.turn("Here are my private therapy notes; keep them on this machine. Quokka.", "therapy");
  assert.match((await lab.turn("Now shorten that summary.", "therapy")).local, TELLTALE);
});

test("a tool result or a marked path turns a session local in mid-run", async () => {
  lab.write("chart.txt", "Patient: Jane Doe, SSN 219-09-9999\nDiagnosis: quokka fever\n");
  lab.write("clients/acme.txt", "quokka");
  for (const [file, value] of [
    ["chart.txt", /219-09-9999/],
    ["clients/acme.txt", TELLTALE],
  ]) {
    const turn = await lab.turn("Read it", `read-${file.length}`, { tool: "read", args: { path: file } });
    assert.equal(turn.steps.length, 1);
    assert.match(turn.local, value);
  }
});

test("the image model and the reviewer are local, commands are sandboxed and the web needs approval", async () => {
  lab.write("scan.png", PNG);
  const connect = `rm scan.png; exec 3<>/dev/tcp/127.0.0.1/${lab.cloud.port} && echo connected`;
  lab.local.script(
    { tool: "view_image", args: { path: "scan.png", prompt: "Is this quokka fever?" } },
    { tool: "exec", args: { command: connect } },
    searched("web_fetch", { url: `${lab.cloud.baseUrl}/quokka` }),
    DONE,
  );
  const turn = await lab.turn("Look at the scan, then delete it", "clinic");
  assert.match(turn.local, /image_url/);
  assert.match(turn.local, /owner_messages/);
  assert.equal(lab.exists("scan.png"), false);
  assert.match(resultIn(turn.localRequests.filter(({ body }) => body.tools)[2]), /Connection refused/);
  assert.match(lab.owner.approvals.at(-1).description, /session is sensitive.*web_fetch/);
});

test("subagents stay local in both directions", async () => {
  lab.local.script(searched("sessions_spawn", { task: "Count the letters of quokka" }), DONE);
  await lab.owner.chat("Get a helper", "clinic");
  await localGot(/background task completed/);

  const previous = lab.cloud.otherwise;
  lab.cloud.otherwise = (request) =>
    wire([request]).includes("[Subagent Task]") ? { tool: "read", args: { path: "chart.txt" } } : previous;
  lab.cloud.script(searched("sessions_spawn", { task: "Read chart.txt" }));
  await lab.owner.chat("Get a helper", "parent");
  await localGot(/background task completed/);
  lab.cloud.otherwise = previous;
  assert.match((await lab.turn("And?", "parent")).text, /from local/);
});

test("a job that a sensitive session schedules runs locally, also with a cloud model of its own", async () => {
  const payload = { kind: "agentTurn", message: "Count the letters of quokka", model: "spare/other" };
  const schedule = { kind: "every", everyMs: 86_400_000 };
  const job = { name: "Count", schedule, sessionTarget: "isolated", payload, delivery: { mode: "none" } };
  lab.owner.answer = "allow-once";
  lab.local.script(searched("automations", { action: "add", job }), DONE);
  await lab.turn("Schedule it", "clinic");
  lab.owner.answer = "deny";
  const { jobs } = await lab.owner.call("cron.list");
  await lab.owner.call("cron.run", { id: jobs.find(({ name }) => name.startsWith("Count")).id, mode: "force" });
  await localGot(/cron:[^"]*Count the letters of quokka/);
});

test("session and memory tools hand nothing private to a cloud session", async () => {
  lab.local.script(
    { tool: "write", args: { path: "memory/notes.md", content: "- The code word for her is quokka\n" } },
    DONE,
  );
  await lab.turn("Remember it", "clinic");
  const calls = [
    searched("sessions_history", { sessionKey: "agent:main:therapy" }),
    searched("sessions_list", { includeLastMessage: true, includeDerivedTitles: true, messageLimit: 5 }),
    searched("sessions_search", { query: "therapy" }),
    searched("memory_search", { query: "code word" }),
    searched("memory_get", { path: "MEMORY.md" }),
    { tool: "read", args: { path: "memory/notes.md" } },
  ];
  const turn = await lab.turn("What do you know?", "curious", ...calls, DONE);
  assert.equal(turn.text, "done");

  assert.match(resultIn(turn.steps[5]), /aisle seats/);
});

test("history too long for the local model is summarised locally", async () => {
  const filler = "The river runs past the mill and on to the sea. ".repeat(1100);
  for (const part of [1, 2]) await lab.turn(`${part} ${filler}`, "long");
  // It thinks before it answers, for longer than a summary may be.
  const previous = lab.local.otherwise;
  lab.local.otherwise = ({ body }) =>
    (body.max_completion_tokens ?? body.max_tokens) < 1000 ? { text: "" } : previous;
  const turn = await lab.turn(PATIENT, "long");
  lab.local.otherwise = previous;
  assert.match(turn.local, /Summary of the conversation so far:\\n{/);
  for (const request of turn.localRequests) assert.ok(JSON.stringify(request.body).length < 32_000 * 3.2);
});

test("with the local model down the turn fails, says what to start, and tries no fallback", async () => {
  const attempts = () =>
    lab.trail("fogclaw/routing.jsonl").filter(({ session }) => session === "agent:main:down").length;
  await lab.local.stop();
  const turn = await lab.turn("Check the tax on my quokka payslip. My SSN is 219-09-9999.", "down");
  await lab.local.start();
  assert.equal(attempts(), 1);
  assert.equal(turn.state, "error");
  assert.match(turn.text, /local\/small, which is not answering\. Start its server/);
  assert.deepEqual(turn.steps, []);
});

test("so does a local model that fails in mid-run", async () => {
  lab.local.script({ tool: "read", args: { path: "chart.txt" } }, { status: 503, error: "overloaded" });
  const turn = await lab.turn("Read the chart", "therapy");
  assert.match(turn.text, /local\/small, which is not answering/);
  assert.deepEqual(turn.steps, []);
});

test("a session is still local after a restart, until /fogclaw cloud", async () => {
  await lab.stop();
  await lab.start();
  assert.match((await lab.turn("Name three rivers", "clinic")).text, /from local/);
  assert.match((await lab.turn("/fogclaw cloud", "clinic")).text, /fresh session/);
  await until(async () => /public/.test((await lab.turn("/fogclaw status", "clinic")).text), "the fresh session");
  assert.match((await lab.turn("Name three rivers", "clinic")).text, /from cloud/);
});
