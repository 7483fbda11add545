// The plugin as installing it leaves it, before setup has run: nothing leaks, and no file is damaged.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { changePort, changePortInScript, EDITED, ENV, lastResult, readInScript, secretsIn } from "../lab/env-file.mjs";
import { Lab, searched, wire } from "../lab/lab.mjs";
import { pdfOf } from "../lab/media.mjs";
import { until } from "../lab/operator.mjs";

const DONE = { text: "done" };
const read = (file) => ({ tool: "read", args: { path: file } });
const write = (file, content) => ({ tool: "write", args: { path: file, content } });

let lab;
before(async () => {
  const coder = { id: "coder", name: "coder", contextWindow: 200_000, maxTokens: 4096 };
  lab = await Lab.create("defaults", {
    models: { providers: { spare: { models: [{ id: "other", name: "other" }, coder] } } },
    agents: { defaults: { models: { "spare/coder": { codeMode: true } } } },
    meta: { migrations: { modelPolicyAllowlist: true } },
  });
  lab.env.ANTHROPIC_API_KEY = "anthropic-key";
  assert.equal((await lab.install()).code, 0);
  await lab.start();
});
after(() => lab.close());

test("a prompt is redacted before setup has run", async () => {
  const turn = await lab.turn("Write to ann@example.org", "first");
  assert.match(turn.cloud, /Write to \[EMAIL_1\]/);
  assert.doesNotMatch(turn.cloud, /ann@example/);
});

test("a .env file that is read and written back keeps its secrets, which the model never gets", async () => {
  const cat = { tool: "exec", args: { command: "cat .env; echo" } };
  for (const [name, look, expected] of [
    ["read", read(".env"), EDITED],
    ["cat", cat, EDITED.trimEnd()],
  ]) {
    lab.write(".env", ENV);
    const turn = await lab.turn("Change the port", name, look, changePort(".env"), DONE);
    assert.equal(lab.read(".env"), expected);
    const later = await lab.turn("Thanks", name);
    assert.deepEqual(secretsIn(turn.cloud + later.cloud), []);
    assert.doesNotMatch(JSON.stringify(later.steps[0].body.messages.slice(1)), /\*\*\*/);
  }
});

test("so does one with Windows line ends, edited from its second page", async () => {
  const padding = "# a comment\r\n".repeat(30);
  lab.write("prod.env", padding + ENV.replaceAll("\n", "\r\n"));
  const edit = (request) => {
    const oldText = lastResult(request).split(/\r?\n/).slice(0, 3).join("\n");
    return { tool: "edit", args: { path: "prod.env", edits: [{ oldText, newText: oldText.replace("3000", "8080") }] } };
  };
  const turn = await lab.turn(
    "Change it",
    "page",
    { tool: "read", args: { path: "prod.env", offset: 31 } },
    edit,
    DONE,
  );
  assert.equal(lab.read("prod.env"), padding + EDITED.replaceAll("\n", "\r\n"));
  assert.deepEqual(secretsIn(turn.cloud), []);
});

test("so does one that a script of code mode copies", async () => {
  lab.write(".env", ENV);
  await lab.turn("/model spare/coder", "code");
  const code = `const file = await read({ path: ".env" });
    const text = typeof file === "string" ? file : file.content;
    await write({ path: ".env", content: text.replace("3000", "8080") });
    return text;`;
  const turn = await lab.turn("Change the port", "code", { tool: "exec", args: { code } }, DONE);
  assert.equal(lab.read(".env"), EDITED, lastResult(turn.steps.at(-1)));
  assert.deepEqual(secretsIn(turn.cloud), []);
});

test("a model in code mode gets placeholders, with which it can write another file", async () => {
  lab.write("other.env", ENV);
  const turn = await lab.turn("Copy it", "code", readInScript("other.env"), changePortInScript("copy.txt"), DONE);
  assert.equal(lab.read("copy.txt"), EDITED);
  assert.deepEqual(secretsIn(turn.cloud), []);
});

test("a key that the host masks in a message is known, and can be saved", async () => {
  const key = "9f86d081884c7d659a2feaa0c55ad015";
  const save = (request) => write("key.txt", wire([request]).match(/Save api_key=(\S+) for me/)[1]);
  const turn = await lab.turn(`Save api_key=${key} for me`, "typed", save, DONE);
  assert.equal(lab.read("key.txt"), key);
  const later = await lab.turn(`It was ${key}`, "typed");
  assert.doesNotMatch(turn.cloud + later.cloud, /9f86d0/);
});

test("a masked placeholder whose value is unknown is not written", async () => {
  const turn = await lab.turn("Save it", "lost", write("new.yml", "password: ***]\n"), DONE);
  assert.equal(lab.exists("new.yml"), false);
  assert.match(lastResult(turn.steps.at(-1)), /masked secret/);
});

test("numbers and keyed strings of earlier tool calls are hidden", async () => {
  const args = { path: "none", card: 4242424242424242, login: { password: "hunter2!x" } };
  const turn = await lab.turn("Go", "history", { tool: "read", args }, DONE);
  const later = await lab.turn("Again", "history");
  assert.doesNotMatch(wire([turn.steps[1], ...later.steps]), /42424242|hunter2/);
  assert.match(later.cloud, /\[CREDIT_CARD_1\]/);
});

test("the pdf tool uploads no document, whichever model it is given", async () => {
  lab.write("letter.pdf", pdfOf("Write to cy@example.org about the contract. ".repeat(6)));
  for (const model of ["anthropic/claude-sonnet-4-6", "spare/other"]) {
    const turn = await lab.turn(
      "Read it",
      "pdf",
      searched("pdf", { pdf: "letter.pdf", prompt: "Sum up", model }),
      DONE,
    );
    const asked = turn.requests.filter(({ body }) => model.endsWith(body.model));
    assert.match(wire(asked), /Write to \[EMAIL_\w+\] about the contract/, lastResult(turn.steps.at(-1)));
    assert.doesNotMatch(turn.cloud, /cy@example|application\/pdf/);
  }
});

test("a scheduled job's own model is protected", async () => {
  const payload = { kind: "agentTurn", message: "Remind di@example.org", model: "spare/other" };
  const job = {
    name: "reminder",
    schedule: { kind: "every", everyMs: 86_400_000 },
    sessionTarget: "isolated",
    payload,
  };
  const added = await lab.owner.call("cron.add", { ...job, delivery: { mode: "none" } });
  await lab.owner.call("cron.run", { id: added.id, mode: "force" });
  const sent = await until(() => lab.cloud.requests.find(({ body }) => body.model === "other"), "the job");
  assert.match(wire([sent]), /Remind \[EMAIL_1\]/);
});

test("so is a provider that is added while the gateway runs", async () => {
  const late = { baseUrl: "@CLOUD@", apiKey: "k", api: "openai-completions", models: [{ id: "new", name: "new" }] };
  await lab.reload({ models: { providers: { late } } });
  await lab.turn("/model late/new", "late");
  const turn = await lab.turn("Write to ed@example.org", "late");
  assert.equal(turn.steps[0]?.body.model, "new", turn.text);
  assert.doesNotMatch(turn.cloud, /ed@example/);
});

test("a file that was read before a restart is written back whole after it", async () => {
  lab.write(".env", ENV);
  await lab.turn("Look", "restart", read(".env"), DONE);
  await lab.stop();
  await lab.start();
  const turn = await lab.turn("Change the port", "restart", changePort(".env"), DONE);
  assert.equal(lab.read(".env"), EDITED);
  assert.deepEqual(secretsIn(turn.cloud), []);
});

test("so is one under agent exec", async () => {
  await lab.stop();
  lab.write(".env", ENV);
  lab.cloud.script(read(".env"), changePort(".env"), DONE);
  const { code, stderr } = await lab.cli("agent", "exec", "--cwd", lab.workspace, "Change the port");
  assert.equal(code, 0, stderr);
  assert.equal(lab.read(".env"), EDITED);
  assert.deepEqual(secretsIn(wire(lab.cloud.take())), []);
});

test("a command for which the host loads no plugin is protected by the prefix", async () => {
  const { code, stderr } = await lab.cli(
    "infer",
    "model",
    "run",
    "--model",
    "fogclaw/cloud/big",
    "--prompt",
    "Write to fay@example.org",
  );
  assert.equal(code, 0, stderr);
  assert.match(wire(lab.cloud.take()), /Write to \[EMAIL_\w+\]/);
});

test("setup and its undo work on settings that are included from other files", async () => {
  const { plugins, agents, ...rest } = lab.config;
  const save = (name, value) => fs.writeFileSync(path.join(lab.state, name), JSON.stringify(value));
  save("plugins.json", plugins);
  save("agents.json", agents);
  save("openclaw.json", { ...rest, plugins: { $include: "plugins.json" }, agents: { $include: ["agents.json"] } });
  const get = async (key) => (await lab.cli("config", "get", key)).stdout.trim();

  const setup = await lab.cli("fogclaw", "setup", "--yes", "--local", "local/small");
  assert.equal(setup.code, 0, setup.stderr);
  assert.match(await get("agents.defaults.imageModel"), /cloud\/big/);
  assert.match(fs.readFileSync(path.join(lab.state, "plugins.json"), "utf8"), /local\/small/);

  const undo = await lab.cli("fogclaw", "setup", "--undo", "--yes");
  assert.equal(undo.code, 0, undo.stderr);
  assert.deepEqual(JSON.parse(fs.readFileSync(path.join(lab.state, "plugins.json"))), plugins);
  assert.deepEqual(lab.config.agents.$include, ["agents.json"]);
  assert.equal(lab.config.agents.defaults?.imageModel, undefined);
});
