// From the tarball to a setup with an owner, some work, and `uninstall` while the gateway runs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { Lab, protectedBy, wire } from "../lab/lab.mjs";
import { until } from "../lab/operator.mjs";
import { startTelegram } from "../lab/telegram.mjs";

const PLACEHOLDER = /\[EMAIL_\d+\]/;
const READ = { tool: "read", args: { path: "contacts.txt" } };

let lab, telegram, original;
before(async () => {
  telegram = await startTelegram();
  const hooks = { internal: { enabled: true, entries: { "session-memory": { enabled: true } } } };
  lab = await Lab.create("uninstall", { channels: telegram.config.channels, hooks });
  lab.write("contacts.txt", "ann@example.org");
  assert.equal((await lab.install()).code, 0);
  // More than half of openclaw.json, which the host lets go only when it is told to.
  const allowlist = { values: Array.from({ length: 300 }, (_, n) => `desk${n}@example.org`) };
  lab.configure({ plugins: { entries: { fogclaw: { config: { model: "none", allowlist } } } } });
  original = lab.config;
});
after(async () => {
  await lab.close();
  telegram.close();
});

const store = () => path.join(lab.state, "fogclaw/store.sqlite");
const described = ({ name, enabled, payload }) => [name, enabled, payload.model];

async function addJob(name, payload) {
  const job = { name, schedule: { kind: "every", everyMs: 86_400_000 }, sessionTarget: "isolated" };
  const delivery = { mode: "none" };
  const added = await lab.owner.call("cron.add", { ...job, delivery, payload: { kind: "agentTurn", ...payload } });
  assert.equal(added.error, undefined);
}

test("the owner whom setup is given gets real values on that channel", async () => {
  const setup = await lab.cli("fogclaw", "setup", "--owner", "telegram:4242", "--yes", "--local", "local/small");
  assert.equal(setup.code, 0, setup.stderr);
  assert.doesNotMatch(setup.stdout, /Nobody is the owner/);

  lab.configure({ agents: { defaults: { model: { primary: "fogclaw/cloud/big" } } } });
  await lab.start();
  lab.cloud.script({ text: "Sent to [EMAIL_1]" });
  telegram.say("Write to bo@example.org");
  const reply = await until(() => telegram.sent.find(({ text }) => text?.includes("Sent to")), "a reply");
  assert.match(reply.text, /bo@example\.org/);
});

test("uninstall shows its plan, and changes nothing without a yes", async () => {
  assert.match((await lab.turn("Read the contacts", "letters", READ, { text: "It is [EMAIL_1]" })).cloud, PLACEHOLDER);
  assert.match((await lab.turn("My patient has a new diagnosis: quokka fever", "clinic")).local, /quokka/);
  await lab.turn("/model fogclaw/spare/other", "rivers");
  await lab.turn("Name three rivers", "rivers", { text: "Nile, Rhine, Volga" });
  await addJob("Mail", { message: "Write to [EMAIL_1]" });
  await addJob("Poem", { message: "Write a poem", model: "fogclaw/spare/other" });

  const settings = lab.config;
  const { code, stdout, stderr } = await lab.cli("fogclaw", "uninstall");
  assert.match(stdout, /"Mail" .* is disabled/);
  assert.match(stdout, /Sessions that start afresh.*: 3 of 4/);
  assert.match(stderr, /Add --yes/);
  assert.deepEqual([code, lab.config], [1, settings]);
});

test("after uninstall the plugin is gone, the settings are as before, and the store is kept", async () => {
  const { code, stdout, stderr } = await lab.cli("fogclaw", "uninstall", "--yes");
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /Uninstalled plugin "fogclaw"/);
  const { agents, commands, plugins } = lab.config;
  assert.deepEqual([agents, commands, plugins.entries.fogclaw], [original.agents, undefined, { enabled: false }]);
  assert.ok(fs.existsSync(store()));
  const { jobs } = await lab.owner.call("cron.list", { includeDisabled: true });
  assert.deepEqual(
    jobs
      .filter(({ name }) => /^(Mail|Poem)$/.test(name))
      .map(described)
      .toSorted(),
    [
      ["Mail", false, undefined],
      ["Poem", true, "spare/other"],
    ],
  );
});

test("the agent answers, and its provider gets no placeholder and nothing private from the old histories", async () => {
  for (const session of ["letters", "clinic", "main"]) {
    const turn = await lab.turn("Write to cy@example.org", session, { text: "done" });
    assert.equal(turn.text, "done");
    assert.match(turn.cloud, /Write to cy@example\.org/);
    assert.doesNotMatch(turn.cloud, PLACEHOLDER);
    assert.doesNotMatch(turn.cloud, /quokka|ann@example|bo@example/);
  }
  assert.equal(lab.exists("memory"), false);
});

test("a session that hid nothing keeps its history and its model", async () => {
  const { steps } = await lab.turn("And a fourth?", "rivers");
  assert.equal(steps[0].body.model, "other");
  assert.match(wire(steps), /Nile, Rhine, Volga/);
});

test("with no gateway and a folder that was copied in, it stops the jobs and the plugin, and deletes the store", async () => {
  await addJob("Later", { message: "Write to [EMAIL_2]", model: "fogclaw/spare/other" });
  await lab.stop();
  lab.copyPlugin();
  lab.configure(protectedBy());
  const { code, stderr } = await lab.cli("fogclaw", "uninstall", "--yes", "--delete-store");
  assert.match(stderr, /switched off.*did not remove its files/);
  assert.deepEqual([code, lab.config.plugins.entries.fogclaw.enabled, fs.existsSync(store())], [1, false, false]);

  const list = `import * as host from "openclaw/plugin-sdk/cron-store-runtime";
    console.log(JSON.stringify(await host.loadCronStore(host.resolveCronStorePath())));`;
  const options = { cwd: process.env.OPENCLAW_HOST, env: lab.env };
  const { jobs } = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", list], options));
  assert.deepEqual(described(jobs.find(({ name }) => name === "Later")), ["Later", false, "spare/other"]);
});
