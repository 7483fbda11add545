// OpenClaw on the real Claude Code and Codex, by what a recording provider received.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { Lab } from "../lab/lab.mjs";
import { until } from "../lab/operator.mjs";
import { Provider } from "../lab/provider.mjs";
import { addAcpBackend, addClaude, addCodex } from "../lab/runtimes.mjs";
import { startTelegram } from "../lab/telegram.mjs";

const [EMAIL, OTHER] = ["ann@example.org", "bob@example.org"];
const [SSN, KEY] = ["219-09-9999", "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive0000"];
const leaks = (text) => [EMAIL, OTHER, SSN, KEY].filter((value) => text.includes(value));

const script = (tool, args) => ({ tool: "exec", input: `text(await tools.${tool}(${JSON.stringify(args)}));` });
const RUNTIMES = {
  claude: {
    shell: (command) => ({ tool: "Bash", args: { command } }),
    write: (file, content) => ({ tool: "Write", args: { file_path: `${lab.workspace}/${file}`, content } }),
    hosts: (tool, args) => ({ tool: `mcp__openclaw__${tool}`, args }),
    token: "sk-ant-oat01-lab",
  },
  codex: {
    shell: (cmd) => script("exec_command", { cmd }),
    write: (file, text) => script("apply_patch", `*** Begin Patch\n*** Add File: ${file}\n+${text}*** End Patch`),
    hosts: (tool, args) => script(tool === "message" ? tool : `openclaw__${tool}`, args),
  },
};

let lab, cloud, telegram, claudeSettings, acpStarted;
let steps = [];
const offersTools = ({ raw }) => raw.includes("sessions_spawn");

before(async () => {
  [cloud, telegram] = await Promise.all([new Provider().start(), startTelegram()]);
  cloud.otherwise = (request) => {
    const step = (offersTools(request) && steps.shift()) || { text: "ok" };
    return typeof step === "function" ? step(request) : step;
  };
  const inGroup = { channel: "telegram", peer: { kind: "group", id: String(telegram.group.id) } };
  lab = await Lab.create("runtimes", telegram.config, {
    plugins: { entries: { fogclaw: { enabled: true, config: { model: "none" } } } },
    memory: { search: { provider: "openai", remote: { baseUrl: `${cloud.url}/v1`, apiKey: "mock" } } },
  });
  lab.copyPlugin();
  RUNTIMES.codex.token = await addCodex(lab, cloud.url, ["claude"]);
  claudeSettings = addClaude(lab, cloud.url, RUNTIMES.claude.token);
  acpStarted = addAcpBackend(lab);
  lab.configure({
    agents: { ownership: "explicit" },
    bindings: [
      { agentId: "claude", match: inGroup },
      { agentId: "codex", match: { channel: "telegram" } },
    ],
  });
  lab.write("a.txt", `SSN ${SSN}\nkey ${KEY}\n`);
  lab.write("SOUL.md", "You love otters.\n");
  lab.write("memory/people.md", `The plumber is at ${OTHER}\n`);
  await lab.start();
});
after(async () => {
  await lab.close();
  cloud.stop();
  telegram.close();
});

/** One turn, in which the model takes these steps. `sent` is all that the provider got. */
async function turn(agent, session, message, ...following) {
  steps = following;
  const reply = await lab.owner.chat(message, `agent:${agent}:${session}`);
  const requests = cloud.requests.splice(0);
  return { ...reply, steps: requests.filter(offersTools), sent: requests.map(({ raw }) => raw).join("\n") };
}

async function reloadedBy(...words) {
  const from = lab.log.length;
  const { code, stdout, stderr } = await lab.cli("fogclaw", ...words, "--yes");
  assert.equal(code, 0, stderr);
  await until(() => /reload applied/.test(lab.log.slice(from)), "the reload");
  return stdout;
}

async function assertRefused(why) {
  for (const agent of Object.keys(RUNTIMES)) {
    const { text, sent } = await turn(agent, "refused", `My patient ${EMAIL} has a new diagnosis`);
    assert.match(text, why);
    assert.doesNotMatch(sent, /diagnosis/);
  }
}

const addressIn = ({ raw }) => raw.match(/Save (\[EMAIL_\d+\])/)[1];

test("before setup both are refused, with the fix", () => assertRefused(/Run `openclaw fogclaw setup`/));

test("setup says what it covers", async () => {
  const said = await reloadedBy("setup", "--reviewer", "none");
  assert.match(said, /Behind the proxy: claude-cli, codex\n\nEmbeddings, with values hidden: openai\n/);
});

for (const [agent, { shell, write, hosts }] of Object.entries(RUNTIMES)) {
  test(`${agent}: no value reaches the provider, the file and the owner get the real one, and the login holds`, async () => {
    const saving = (request) => write(`${agent}.txt`, `${addressIn(request)}\n`);
    const saying = (request) => ({ text: `Saved ${addressIn(request)}` });
    const ran = await turn(agent, "one", `Save ${EMAIL} after reading a.txt`, shell("cat a.txt"), saving, saying);
    assert.equal(ran.text, `Saved ${EMAIL}`);
    assert.deepEqual(leaks(ran.sent), []);
    assert.match(ran.sent, /SSN \[SSN_1\]\\+nkey \[SECRET_1\]/);
    assert.equal(lab.read(`${agent}.txt`), `${EMAIL}\n`);
    assert.equal(ran.steps[0].headers.authorization, `Bearer ${RUNTIMES[agent].token}`);
    assert.match(ran.steps[0].raw, /otters/);
    assert.doesNotMatch(ran.sent, /fogclaw-session/);
  });

  test(`${agent}: a placeholder means the same to OpenClaw's tools, the runtime's and the owner's commands`, async () => {
    const found = ({ raw }) => raw.match(/plumber is at (\[\w+\])/)[1];
    const sending = (request) => ({ action: "send", channel: "telegram", target: "777", message: found(request) });
    lab.owner.answer = "allow-once";
    const ran = await turn(
      agent,
      "two",
      `Save ${EMAIL}, and find the plumber`,
      hosts("memory_get", { path: "memory/people.md" }),
      (request) => write(`${agent}-both.txt`, `${addressIn(request)} ${found(request)}\n`),
      (request) => hosts("message", sending(request)),
    );
    assert.deepEqual(leaks(ran.sent), []);
    assert.equal(lab.read(`${agent}-both.txt`), `${EMAIL} ${OTHER}\n`);
    assert.deepEqual(leaks(lab.owner.approvals.splice(0)[0].description), [OTHER]);
    assert.deepEqual(leaks(telegram.sent.splice(0).at(-1).text), [OTHER]);
    assert.deepEqual(leaks((await turn(agent, "two", `/fogclaw show ${found(ran.steps.at(-1))}`)).text), [OTHER]);
    assert.equal((await turn(agent, "two", "fogclaw show [SECRET_1]")).text, "ok");
  });

  test(`${agent}: the guardian asks about an rm -r`, async () => {
    lab.write("keep/it", "");
    lab.owner.answer = "deny";
    await turn(agent, "three", "Make a file", shell(`touch ${agent}-made`), shell("rm -r keep"));
    assert.deepEqual([lab.exists(`${agent}-made`), lab.exists("keep/it")], [true, true]);
    assert.match(lab.owner.approvals.splice(0)[0].description, /rm -r keep/);
  });
}

test("the guardian asks about a patch of Codex's that deletes a file", async () => {
  await turn("codex", "three", "Tidy", script("apply_patch", "*** Begin Patch\n*** Delete File: a.txt\n*** End Patch"));
  assert.deepEqual([lab.exists("a.txt"), lab.owner.approvals.splice(0).length], [true, 1]);
});

test("text in a file that looks like a placeholder is written back as it was", async () => {
  lab.write("template.txt", "Dear [EMAIL_1]\n");
  const { shell, write } = RUNTIMES.claude;
  const copying = ({ raw }) => write("copy.txt", `${raw.match(/Dear \[\w+\]/)[0]}\n`);
  await turn("claude", "eight", `Copy the template for ${EMAIL}`, shell("cat template.txt"), copying);
  assert.equal(lab.read("copy.txt"), "Dear [EMAIL_1]\n");
});

test("a value that a runtime's own tool would send waits for the owner's terminal, and no yes in the chat counts", async () => {
  const sending = RUNTIMES.claude.shell(`touch sent; curl -s -d [SSN_1] ${cloud.url}/note`);
  const { text } = await turn("claude", "seven", "Pass it on", RUNTIMES.claude.shell("cat a.txt"), sending);
  const again = await turn("claude", "seven", "yes", sending);
  assert.match(text, /The owner can run `openclaw fogclaw approve \w+`/);
  assert.ok(!lab.exists("sent"));
  const { stdout } = await lab.cli("fogclaw", "approve", again.text.match(/approve (\w+)`/)[1]);
  assert.match(stdout, /That is approved/);
});

test("a group gets placeholders, and the owner's direct chat real values", async () => {
  const text = "Found [SSN_1] and [SECRET_1]";
  const replyIn = async (chat, { shell }, replying) => {
    steps = [shell("cat a.txt"), replying];
    telegram.say("Read a.txt", chat);
    const isReply = (sent) => Number(sent.chat_id) === chat.id && sent.text?.includes("Found");
    return (await until(() => telegram.sent.find(isReply), "a reply")).text;
  };
  assert.equal(await replyIn(telegram.group, RUNTIMES.claude, { text }), text);
  // On a channel, Codex answers by the message tool.
  const sending = RUNTIMES.codex.hosts("message", { action: "send", message: text });
  assert.equal(await replyIn(telegram.chat, RUNTIMES.codex, sending), `Found ${SSN} and [SECRET_1]`);
  assert.deepEqual(leaks(JSON.stringify(cloud.requests.splice(0))), []);
});

test("an ACP agent is refused, with the fix", async () => {
  const { text } = await turn("claude", "five", "/acp spawn gemini");
  assert.match(text, /FogClaw refuses the acp runtime.*agentRuntime\.id/);
  assert.ok(!fs.existsSync(acpStarted));
});

test("with the router on both are refused", async () => {
  await lab.reload({
    plugins: { entries: { fogclaw: { config: { router: { enabled: true, local: "local/small" } } } } },
  });
  await assertRefused(/the router is on/);
});

test("after an undo both work without FogClaw, and Claude Code's settings are as they were", async () => {
  assert.match(await reloadedBy("setup", "--undo"), /FogClaw is switched off/);
  for (const agent of Object.keys(RUNTIMES))
    assert.deepEqual(leaks((await turn(agent, "six", `Hello ${EMAIL}`)).sent), [EMAIL]);
  assert.deepEqual(JSON.parse(fs.readFileSync(claudeSettings)), { env: { ANTHROPIC_BASE_URL: cloud.url } });
});
