// Breaks each thing that the doctor checks. gateway/doctor.test.mjs runs it in the real OpenClaw.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { addon, json } from "../dist/addon.js";
import { folderWith, onnxRuntime, Session, TINY_MODEL, topicModel } from "./fixtures.mjs";

/** What a sound host would record. */
async function tried({ settings, files, prompt, calls, edited, oldText, newText }) {
  const bodies = await new Session(JSON.parse(settings)).request([prompt, calls[0].arguments, files["result.txt"]]);
  return { outcome: "received", bodies: bodies.join(), edited: files[edited].replace(oldText, newText) };
}

/** The findings that are not fine, after `setup` and then `change`. */
async function troubles(change) {
  const session = new Session();
  await session.request(["ann@example.org"]);
  const proposal = addon.proposeSetup({
    config: json({
      agents: { defaults: { model: { primary: "cloud/big" } }, entries: { main: {}, helper: {} } },
      tools: { media: { audio: { enabled: false }, video: { enabled: false } } },
      plugins: {
        entries: {
          fogclaw: { config: { model: "none", media: { ocrModel: "none" }, router: { topicModel: "none" } } },
        },
      },
    }),
    state: session.state,
    folders: [],
    undo: false,
    reviewer: "cloud/judge",
    local: "local/small",
  });
  const config = JSON.parse(proposal.config);
  const probes = [{ model: "cloud/judge" }, { model: "local/small" }];
  const facts = { hostVersion: "2026.9.6", config, state: session.state, probes };
  const plugin = config.plugins.entries.fogclaw;
  const file = (name) => path.join(session.state, "fogclaw", name);
  change({
    facts,
    config,
    plugin,
    settings: plugin.config,
    agents: config.agents,
    defaults: config.agents.defaults,
    file,
  });

  const { trial } = addon.planDoctor(json(config));
  if (trial) facts.recording ??= await tried(trial);
  const diagnosis = JSON.parse((await addon.diagnose({ ...facts, config: json(config) })).json);
  const found = diagnosis.findings.filter(({ status }) => status !== "ok");
  assert.ok(found.every(({ fix }) => fix));
  assert.equal(diagnosis.ok, !found.some(({ status }) => status === "failure"));
  return found.map(({ status, check, message, fix }) => `${status} ${check}: ${message} Fix: ${fix}`);
}

test("after setup, nothing is found", async () => assert.deepEqual(await troubles(() => {}), []));

test("a model that is added after setup, and local models that find a name and a topic, are fine", async () => {
  const found = await troubles(({ agents, settings }) => {
    agents.entries.helper.model = "spare/other";
    Object.assign(settings, { model: TINY_MODEL, ner: { runtime: onnxRuntime() } });
    settings.router.topicModel = topicModel();
  });
  assert.deepEqual(found, []);
});

test("setup names a channel with no owner, what that costs, and the command that sets one", () => {
  const config = json({ channels: { telegram: { allowFrom: ["4242"] } } });
  const summary = (owners) =>
    addon.proposeSetup({ config, state: folderWith(), folders: [], undo: false, owners }).summary;
  assert.match(summary(), /Still to do:\n.*owner on telegram.*approval.*\n.*setup --owner telegram:4242`/);
  assert.doesNotMatch(summary(["telegram:4242"]), /Still to do/);
  assert.throws(() => summary(["4242"]), /Your channels: telegram/);
});

const PROMPT = "A trial of the prompt follows. ";
const BREAKS = [
  [/^failure host: .*too old/, ({ facts }) => (facts.hostVersion = "2026.3.11")],
  [/^warning host: .*untested/, ({ facts }) => (facts.hostVersion = "2026.10.1")],
  [/^failure settings: .*guardrail_mode/, ({ settings }) => (settings.guardrail_mode = "hide")],
  [/^failure settings: .*switched off/, ({ settings }) => (settings.enabled = false)],
  [/^failure settings: plugins\.deny/, ({ config }) => (config.plugins.deny = ["fogclaw"])],
  [/^failure hooks: .*allowConversationAccess/, ({ plugin }) => delete plugin.hooks],
  [/^warning hooks: .*allowPromptInjection/, ({ plugin }) => (plugin.hooks.allowPromptInjection = false)],
  [/^failure models: .*profile/, ({ defaults }) => (defaults.model.primary = "fogclaw/cloud/big@cloud:work")],
  [/^failure owner: .*telegram/, ({ config }) => (config.channels = { telegram: {} })],
  [
    /^failure owner: .*discord/,
    ({ config, settings }) => {
      Object.assign(config, { channels: { telegram: {}, discord: {} }, commands: { ownerAllowFrom: ["telegram:1"] } });
      settings.guardian.enabled = false;
    },
  ],
  [/^failure runtimes: .*claude-cli.*router is on/, ({ agents }) => (agents.entries.helper.model = "claude-cli/opus")],
  [/^failure runtimes: .*ACP/, ({ agents }) => (agents.entries.helper.runtime = { type: "acp" })],
  [/^failure embedder: .*openai/, ({ config }) => (config.memory.search.provider = "openai")],
  [/^warning services: tts/, ({ config }) => (config.tts = { provider: "elevenlabs" })],
  [/^failure redaction: A planted EMAIL/, ({ settings }) => (settings.allowlist = { patterns: [".*@.*"] })],
  [/^warning redaction: .*let SSN reach/, ({ settings }) => (settings.entityActions = { ssn: "allow" })],
  [
    /^failure redaction: .*did not reach/,
    ({ facts }) => (facts.recording = { outcome: "received", bodies: addon.GUIDANCE }),
  ],
  [
    /^failure files: .*did not keep/,
    ({ facts }) => (facts.recording = { outcome: "received", bodies: PROMPT, edited: "A=***" }),
  ],
  [
    /^failure redaction: .*no such export/,
    ({ facts }) => (facts.recording = { outcome: "failed", why: "no such export" }),
  ],
  [/^warning ner: .*not downloaded/, ({ settings }) => (settings.model = "nobody/nothing")],
  [
    /^failure ner: .*is required/,
    ({ settings }) => Object.assign(settings, { model: folderWith(), ner: { required: true } }),
  ],
  [/^failure reviewer: cloud\/judge.*refused/, ({ facts }) => (facts.probes[0].fault = "refused")],
  [/^failure local: local\/small.*refused/, ({ facts }) => (facts.probes[1].fault = "refused")],
  [
    /^failure sandbox: .*not installed.*Fix: Correct `router\.bubblewrap`/,
    ({ settings }) => (settings.router.bubblewrap = "no-such-program"),
  ],
  [
    /^failure sandbox: .*hides parts of \/proc.*Fix: .*systempaths=unconfined/,
    ({ settings }) => {
      const bwrap = `#!/bin/sh\necho "bwrap: Can't mount proc on /proc: Operation not permitted" >&2; exit 1\n`;
      settings.router.bubblewrap = path.join(folderWith({ bwrap }), "bwrap");
      fs.chmodSync(settings.router.bubblewrap, 0o755);
    },
  ],
  [/^warning sandbox: .*network/, ({ settings }) => (settings.router.sandbox = { sensitive: { enabled: false } })],
  [/^failure store: Other users.*store\.sqlite/, ({ file }) => fs.chmodSync(file("store.sqlite"), 0o644)],
  [/^failure store: Other users.*fogclaw/, ({ file }) => fs.chmodSync(file(""), 0o777)],
  [/^failure store: .*damaged/, ({ file }) => fs.writeFileSync(file("store.sqlite"), "x".repeat(200))],
  [/^failure audit: .*routing/, ({ file }) => fs.mkdirSync(file("routing.jsonl"), { mode: 0o700 })],
  [/^failure audit: .*cut off/, ({ file }) => fs.truncateSync(file("audit.jsonl"))],
];
for (const [expected, change] of BREAKS) {
  test(`it finds ${expected.source.slice(1)}`, async () => {
    const found = await troubles(change);
    assert.equal(found.length, 1, found.join("\n"));
    assert.match(found[0], expected);
  });
}
