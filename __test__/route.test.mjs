import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { routeModel } from "../dist/index.js";
import { fogclaw, folderWith, Session } from "./fixtures.mjs";

const MODELS = { local: "local/small", cloud: "cloud/big" };
const PATIENT = "My patient has a new diagnosis";

test("a topic about a person stays local, and a bare keyword does not", () => {
  const local = { route: "local", model: "local/small", sensitivity: "sensitive", rule: "employee_data", masked: [] };
  assert.deepEqual(routeModel("What is the current salary of John Smith?", MODELS), local);
  for (const text of ["Summarize the top 3 trends in project management", "how does insulin work?"]) {
    assert.deepEqual(routeModel(text, MODELS), {
      route: "cloud",
      model: "cloud/big",
      sensitivity: "public",
      rule: null,
      masked: [],
    });
  }
});

test("an address or a phone number alone goes to the cloud, masked", () => {
  const { route, masked } = routeModel("Mail a@example.org or ring 415-555-0142 on 2020-01-15", MODELS);
  assert.deepEqual([route, masked], ["cloud", ["EMAIL", "PHONE"]]);
});

test("users add, change and switch off rules, and the highest match wins with its own model", () => {
  const rules = [
    { name: "health_data", enabled: false },
    { name: "plans", patterns: ["roadmap"], sensitivity: "internal" },
    { name: "personal_data", sensitivity: "critical" },
  ];
  const modelFor = (text) => routeModel(text, { ...MODELS, rules, models: { critical: "local/vault" } }).model;
  assert.deepEqual(
    [modelFor(PATIENT), modelFor("Our Roadmap"), modelFor("The roadmap of 219-09-9999")],
    ["cloud/big", "local/small", "local/vault"],
  );
  assert.throws(
    () => routeModel("", { ...MODELS, rules: [{ name: "x", patterns: ["("] }] }),
    /`router.rules\[0\].patterns\[0\]`/,
  );
});

test("fogclaw route explains a decision", () => {
  assert.equal(fogclaw(["route", PATIENT]).stdout, "local: sensitive, by the rule `health_data`\n");
});

class Routed extends Session {
  constructor(router = {}, options = {}) {
    super({ router: { enabled: true, local: "local/small", ...router } }, options);
    this.cwd = path.join(this.state, "workspace");
    fs.mkdirSync(this.cwd, { recursive: true });
  }

  async modelFor(text, part = "prompt", call = null, model = "cloud/big") {
    const asked = call
      ? [{ text: JSON.stringify(call.arguments), part: "arguments", callId: "1", tool: call.name }]
      : [];
    return this.prepare([...asked, { text, part, callId: "1" }], model);
  }

  /** Really runs the command, in the sandbox. */
  async exec(command) {
    const confined = await this.call("exec", { command });
    assert.equal(confined.question, undefined);
    return new Promise((resolve) => {
      execFile("sh", ["-c", confined.params.command], { cwd: this.cwd }, (error, stdout, stderr) =>
        resolve({ ok: !error, output: stdout + stderr }),
      );
    });
  }
}

async function at(sensitivity, router = {}) {
  const session = new Routed({ ...router, rules: [{ name: "own", patterns: ["^raise$"], sensitivity }] });
  await session.prompt("raise");
  return session;
}

test("a tool result needs a topic and an identifier, unless that is strict", async () => {
  const [topic, call] = ["She was diagnosed with cancer last year.", { name: "read", arguments: { path: "note.txt" } }];
  assert.equal((await new Routed().modelFor(topic, "result", call)).model, "cloud/big");
  assert.equal((await new Routed().modelFor(`SSN [SSN_1]. ${topic}`, "result", call)).model, "local/small");
  assert.equal((await new Routed({ toolResults: "strict" }).modelFor(topic, "result", call)).model, "local/small");
});

test("only a named model gets text as it is, whatever its provider", async () => {
  const session = new Routed({ trusted: ["team/vllm"] });
  await session.result("a@example.org");
  const sentTo = async (model) => (await session.request(["[EMAIL_1] b@example.org"], "result", model))[0];
  assert.deepEqual(
    [await sentTo("team/vllm"), await sentTo("local/other")],
    ["a@example.org b@example.org", "[EMAIL_1] [EMAIL_2]"],
  );
});

test("a marked path raises the session, however a call reaches it", async () => {
  const calls = [
    ["read", { path: "x/../clients/a.txt" }],
    ["read", { path: "link/a.txt" }],
    ["exec", { command: "cat cli*/a.txt" }],
    ["exec", { command: "python3 -c \"open('clients/a.txt')\"" }],
  ];
  for (const [call, model] of [
    ...calls.map((each) => [each, "local/small"]),
    [["read", { path: "clients.md" }], "cloud/big"],
  ]) {
    const session = new Routed({ paths: ["clients/**"] }, { state: folderWith({ "workspace/clients/a.txt": "a" }) });
    fs.symlinkSync("clients", path.join(session.cwd, "link"));
    await session.call(...call);
    assert.equal((await session.modelFor("hello")).model, model, JSON.stringify(call));
  }
});

test("a list of sessions loses the private ones, also after they have ended", async () => {
  const secret = await at("sensitive");
  await secret.end();
  const other = new Routed({}, { state: secret.state, key: "agent:main:other" });
  const sessions = [
    { key: "agent:main:test", last: "private" },
    { key: "agent:main:test2", last: "fine" },
  ];
  const screened = await other.result(JSON.stringify({ sessions }), "sessions_list");
  assert.deepEqual(JSON.parse(screened), { sessions: sessions.slice(1) });
});

test("opening the transcripts on disk is local once any session is", async () => {
  const other = new Routed({}, { state: (await at("sensitive")).state, key: "agent:main:other" });
  await other.call("exec", { command: "strings ../agents/main/agent/openclaw-agent.sqlite" });
  assert.equal((await other.modelFor("hello")).model, "local/small");
});

test("a run is refused if its memory would go to a cloud embedder", async () => {
  const session = new Routed({}, { host: {} });
  await assert.rejects(session.prompt(PATIENT), /`memory.search.provider`/);
  assert.equal((await session.modelFor("hello")).model, "cloud/big");
});

test("in a sensitive session the network needs approval, unless the tool is trusted", async () => {
  const session = await at("sensitive", { trustedTools: ["crm__*"] });
  const asks = async (...call) => (await session.call(...call)).question !== undefined;
  for (const call of [
    ["web_search", {}],
    ["mail__send", {}],
    ["message", { action: "send", target: "7" }],
    ["pdf", { pdf: "https://example.com/a" }],
    ["write", { path: "../a" }],
    ["exec", { command: "ls", elevated: true }],
  ]) {
    assert.ok(await asks(...call), call[0]);
  }
  for (const call of [
    ["crm__find", {}],
    ["read", { path: "a" }],
    ["write", { path: "a" }],
    ["message", { action: "send" }],
  ])
    assert.ok(!(await asks(...call)), call[0]);
  assert.equal((await (await at("internal")).call("web_search", {})).question, undefined);
});

test("without bubblewrap, the host's sandbox is used or the owner is asked, and told why", async () => {
  const session = await at("sensitive", { bubblewrap: "/missing/bwrap" });
  assert.match(
    (await session.call("exec", { command: "ls" })).question.text,
    /cannot be sandboxed: (.*bwrap is not installed|bubblewrap runs on Linux)/,
  );
  assert.deepEqual(await session.call("exec", { command: "ls" }, { hostSandbox: true }), {
    params: { command: "ls" },
  });
});

test("an old bubblewrap is used without its limit on scratch folders, and AppArmor's refusal is named", async () => {
  const bubblewrapThat = (script) => {
    const program = path.join(folderWith({ bwrap: `#!/bin/sh\n${script}\n` }), "bwrap");
    fs.chmodSync(program, 0o755);
    return at("sensitive", { bubblewrap: program }).then((session) => session.call("exec", { command: "ls" }));
  };
  const old = await bubblewrapThat('case "$*" in *--size*) echo "bwrap: Unknown option --size" >&2; exit 1;; esac');
  assert.match(old.params.command, /--unshare-all.* --tmpfs /);
  const denied = await bubblewrapThat('echo "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  assert.match(denied.question.text, /AppArmor/);
});

test("a model that is known to run elsewhere is refused as the local one, unless it is trusted", async () => {
  for (const local of [
    "ollama/glm-5:cloud",
    "ollama/gpt-oss:120b-cloud",
    "fogclaw/Ollama/Kimi:Cloud",
    "ollama-cloud/x",
  ]) {
    assert.throws(() => new Routed({ local }), /`router.local`.*runs on ollama\.com/);
    assert.ok(new Routed({ local, trusted: [local] }));
  }
  assert.throws(() => new Routed({ models: { critical: "ollama/a:cloud" } }), /`router.models.critical`/);
  const session = await at("sensitive", { local: "ollama/wordcloud:7b" });
  session.facts = { baseUrl: "http://192.168.1.5:11434" };
  assert.equal((await session.modelFor("hello")).model, "ollama/wordcloud:7b");
  session.facts = { baseUrl: "https://ollama.com" };
  await assert.rejects(session.modelFor("hello"), /no local model/);
});

test("a job has the level of the session that made it, wherever its text goes", async () => {
  const job = { name: "Reminder", payload: { kind: "agentTurn", message: "Ring her about it" } };
  for (const level of ["internal", "critical"]) {
    const { params } = await (await at(level)).call("automations", { action: "add", job });
    for (const [text, part] of [
      [`[cron:1 Reminder] ${params.job.payload.message}`, "prompt"],
      [JSON.stringify({ jobs: [{ name: params.job.name }] }), "result"],
    ]) {
      const other = new Routed();
      assert.equal((await other.modelFor(text, part)).model, "local/small");
      assert.match(await other.say("status"), new RegExp(`Level: ${level}`));
    }
  }
  assert.deepEqual((await new Routed().call("automations", { action: "add", job })).params, { action: "add", job });
});

const hasBubblewrap = await new Promise((resolve) =>
  execFile("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"], (error) => resolve(!error)),
);
const SANDBOXED = { skip: !hasBubblewrap && !process.env.CI && "needs bubblewrap" };

test("a sandboxed command cannot reach a server on loopback, but can at the public level", SANDBOXED, async (t) => {
  const server = http.createServer((_, res) => res.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const connect = `exec 3<>/dev/tcp/127.0.0.1/${server.address().port}`;
  assert.equal((await (await at("sensitive")).exec(connect)).ok, false);
  assert.equal((await new Routed({ sandbox: { public: { enabled: true } } }).exec(connect)).ok, true);
});

test("a sandboxed command writes in its workspace only, and cannot see the store", SANDBOXED, async () => {
  const [session, outside] = [await at("sensitive"), folderWith()];
  const { output } = await session.exec(
    `echo "it's" > in.txt; echo x > ../out.txt; echo x > ${outside}/out.txt; ls ../fogclaw; nproc`,
  );
  assert.equal(fs.readFileSync(path.join(session.cwd, "in.txt"), "utf8"), "it's\n");
  assert.deepEqual(
    [session.state, outside].filter((folder) => fs.existsSync(path.join(folder, "out.txt"))),
    [],
  );
  assert.match(output, /^1\n/);
  assert.doesNotMatch(output, /store\.sqlite/);
});

test("a sandboxed command cannot outlive its memory and time limits", SANDBOXED, async () => {
  const session = await at("sensitive", { sandbox: { sensitive: { timeoutSeconds: 2 } } });
  const allocate = (mb) => session.exec(`dd if=/dev/zero of=/dev/null bs=${mb}M count=1`);
  assert.deepEqual([(await allocate(50)).ok, (await allocate(600)).ok], [true, false]);
  assert.equal((await session.exec("(setsid sleep 3; touch late) & sleep 60")).ok, false);
  await new Promise((resolve) => setTimeout(resolve, 2000));
  assert.equal(fs.existsSync(path.join(session.cwd, "late")), false);
});

test("a critical session has a system-call filter and a read-only workspace", SANDBOXED, async () => {
  const session = await at("critical");
  const { output } = await session.exec("grep Seccomp: /proc/self/status; touch a; exec 3<>/dev/tcp/127.0.0.1/1");
  assert.match(output, /Seccomp:\s+2[^]*Read-only file system[^]*not permitted/);
  assert.match((await session.call("write", { path: "a" })).refusal, /read-only/);
});
