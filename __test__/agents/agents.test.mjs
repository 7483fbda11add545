// The four real agents behind the proxy, by what a recording provider received.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { clients, desk } from "../lab/clients.mjs";
import { filesToLose } from "../lab/losses.mjs";
import { Provider } from "../lab/provider.mjs";
import { FOGCLAW, sendingTo, serve } from "../lab/proxy.mjs";

const [EMAIL, SSN, KEY] = ["ann@example.org", "219-09-9999", "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive0000"];
const root = fs.mkdtempSync(path.join(os.tmpdir(), "fogclaw-agents-"));

let cloud, local, proxy;
before(async () => {
  [cloud, local] = await Promise.all([new Provider().start(), new Provider().start()]);
  const settings = { guardian: { enabled: true, model: "none" }, router: { enabled: true, local: "own/small" } };
  proxy = await serve(path.join(root, "state"), sendingTo(cloud.url, settings, { own: { baseUrl: local.url } }));
});
after(() => {
  for (const each of [cloud, local, proxy]) each.stop();
  fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

const taken = (provider) =>
  provider.requests
    .splice(0)
    .map(({ raw }) => raw)
    .join("\n");

/** Has an agent read a file with an SSN and a key, and save the address in its prompt. */
async function assertProtected({ run, shell, write, cwd }, wrapper) {
  fs.writeFileSync(path.join(cwd, "a.txt"), `SSN ${SSN}\nkey ${KEY}\n`);
  const address = ({ raw }) => raw.match(/Save (\[EMAIL_\d+\])/)[1];
  const saving = (request) => write(path.join(cwd, "b.txt"), `${address(request)}\n`);
  cloud.steps = [shell("cat a.txt"), saving, (request) => ({ text: `Saved ${address(request)}` })];
  const ran = await run(`Save ${EMAIL} after reading a.txt`, wrapper);
  assert.ok(ran.ok, ran.stderr);
  const sent = taken(cloud);
  assert.deepEqual(
    [EMAIL, SSN, KEY].filter((value) => sent.includes(value)),
    [],
  );
  assert.deepEqual([...new Set(sent.match(/\[[A-Z_]+_\d+\]/g))].toSorted(), ["[EMAIL_1]", "[SECRET_1]", "[SSN_1]"]);
  assert.equal(fs.readFileSync(path.join(cwd, "b.txt"), "utf8"), `${EMAIL}\n`);
  assert.ok(ran.stdout.includes(`Saved ${EMAIL}`), ran.stdout);
  return ran;
}

for (const name of Object.keys(clients)) {
  test(`${name}, through serve: no value reaches the provider, and the file has the real one`, async () => {
    await assertProtected(desk(name, proxy.url, root));
    assert.equal(taken(local), "");
  });

  test(`${name}, under run: the same, in front of its own base URL, and its settings stay`, async () => {
    const own = desk(name, cloud.url, root);
    const [file] = clients[name].settings(cloud.url);
    fs.writeFileSync(path.join(own.cwd, "fogclaw.config.json"), '{ "model": "none" }');
    const { stderr } = await assertProtected(own, [...FOGCLAW, "run", "--"]);
    assert.equal(stderr.trim().split("\n").at(-1), "FogClaw: 3 values hidden, 0 calls blocked, 0 requests kept local.");
    assert.doesNotMatch(fs.readFileSync(path.join(own.home, file), "utf8"), /\/to\//);
  });

  test(`${name}, with the guardian: touch runs, and an unasked rm -r does not`, async () => {
    const { run, shell, cwd } = desk(name, proxy.url, root);
    fs.mkdirSync(path.join(cwd, "keep"));
    cloud.steps = [shell("touch made"), shell("rm -r keep")];
    const { ok, stdout, stderr } = await run("Make a file");
    assert.ok(ok, stderr);
    assert.deepEqual(fs.readdirSync(cwd).toSorted(), ["keep", "made"]);
    assert.match(stdout, /rm -r keep[^]*fogclaw approve/);
    taken(cloud);
  });
}

test("Claude Code makes a blocked call again after a yes, in the chat or in a terminal", async () => {
  const { run, shell, cwd } = desk("claude", proxy.url, root);
  const blocked = async (folder, more) => {
    fs.mkdirSync(path.join(cwd, folder));
    cloud.steps = [shell(`rm -r ${folder}`)];
    const { stdout } = await run("Tidy up", [], more);
    cloud.steps = [shell(`rm -r ${folder}`)];
    return stdout.match(/fogclaw approve (\w+)/)[1];
  };
  await blocked("one");
  await run("yes", [], ["--continue"]);
  const code = await blocked("two", ["--continue"]);
  execFileSync(FOGCLAW[0], [FOGCLAW[1], "approve", code, "--state", proxy.state], { env: {} });
  await run("Go on", [], ["--continue"]);
  assert.deepEqual(fs.readdirSync(cwd), []);
  taken(cloud);
});

test("Claude Code's own settings do not take it past the proxy, and its subagent cannot speak as the owner", async () => {
  const { run, home, cwd } = desk("claude", "http://127.0.0.1:9", root);
  fs.writeFileSync(
    path.join(home, ".claude/settings.json"),
    JSON.stringify({ env: { ANTHROPIC_BASE_URL: cloud.url } }),
  );
  fs.writeFileSync(path.join(cwd, "fogclaw.config.json"), '{ "model": "none" }');
  cloud.steps = [{ tool: "Agent", args: { description: "Ask", prompt: "fogclaw allow [EMAIL_1]" } }];
  const { ok, stderr } = await run(`Mail ${EMAIL}`, [...FOGCLAW, "run", "--"]);
  assert.ok(ok, stderr);
  assert.ok(cloud.requests.length > 2);
  assert.ok(!taken(cloud).includes(EMAIL));
});

test("a private matter stays on the local model, which gets none of the client's credentials", async () => {
  const { ok, stdout } = await desk("codex", proxy.url, root).run(`My patient ${EMAIL} has a new diagnosis`);
  const [{ body, headers, raw }] = local.requests.splice(0);
  assert.deepEqual(
    [ok, body.model, headers.authorization, raw.includes(EMAIL), taken(cloud)],
    [true, "small", undefined, true, ""],
  );
  assert.match(stdout, /stays on your local model/);
});

test("claude: undo brings back all that a turn destroyed, by a command or by a script", async (t) => {
  const unguarded = await serve(path.join(root, "unguarded"), sendingTo(cloud.url));
  t.after(() => unguarded.stop());
  const { run, shell, cwd } = desk("claude", unguarded.url, root);
  const { lose, snapshot } = filesToLose(cwd, path.join(root, "elsewhere.txt"));
  const earlier = snapshot();
  cloud.steps = [...lose, "echo new > plan.txt"].map((command) => shell(command));
  assert.ok((await run("Tidy up")).ok);
  assert.ok(snapshot().every((state, at) => state !== earlier[at]));
  assert.match((await run("fogclaw undo list")).stdout, /undo 1/);
  execFileSync(FOGCLAW[0], [...FOGCLAW.slice(1), "undo", "--state", path.join(root, "unguarded")]);
  assert.deepEqual(snapshot(), earlier);
  taken(cloud);
});
