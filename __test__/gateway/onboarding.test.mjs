// Each way of signing in, first without FogClaw and then after its setup. Apart from the text, the provider gets the
// request that it got before.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { SIGNATURE, THINKING } from "../lab/dialects.mjs";
import { Lab, wire } from "../lab/lab.mjs";
import { pasteKey, storeProfiles, subscriptionToken } from "../lab/sign-ins.mjs";

const PASTED = "sk-ant-api03-" + "FakeNotLive".repeat(8);
const TOKEN = "sk-ant-oat01-" + "FakeNotLive".repeat(8);
const SONNET = "anthropic/claude-sonnet-4-6";
const ROTATED = "openrouter/anthropic/claude-sonnet-4.6";
const subscription = (name, expires) => ({
  type: "oauth",
  provider: "openai",
  access: subscriptionToken(name),
  refresh: `refresh-${name}`,
  expires,
  accountId: "lab-account",
});

/** The model of each, and the credential that the provider must get. */
const SIGN_INS = {
  pasted: [undefined, PASTED],
  token: [`${SONNET}@anthropic:token`, TOKEN],
  key: ["openai/gpt-5.4@openai:key", "openai-key"],
  subscription: ["openai/gpt-5.5@openai:current", subscriptionToken("current")],
  rotation: [ROTATED, "first-key"],
  environment: ["google/gemini-3.1-pro-preview", "gemini-key"],
  ollama: ["ollama/qwen3:8b", "ollama-key"],
  custom: ["cloud/big", "mock-cloud"],
};
const PER_REQUEST =
  /^(content-length|traceparent|x-client-request-id|session[-_]id|x-session-affinity|prompt_cache_key|x-openclaw-.*|openclaw_.*)$/;
const TEXT = /^(text|content|instructions|description)$/;

let lab, names;
const unprotected = {};

/** The second turn's request, so that replayed history counts too. */
async function requestOf(name, session, model = SIGN_INS[name][0]) {
  const key = `agent:main:${name}-${session}`;
  const patched = await lab.owner.call("sessions.patch", {
    key,
    model,
    thinkingLevel: name === "custom" ? "off" : "high",
  });
  assert.equal(patched.error, undefined);
  await lab.turn("Hello", key);
  const turn = await lab.turn("Write to bo@example.org", key, { text: "Sent to [EMAIL_1]" });
  assert.equal(turn.state, "final", `${name}: ${turn.text}`);
  const { path, headers, body } = turn.steps.at(-1);
  const blank = (field, value) =>
    PER_REQUEST.test(field) || (TEXT.test(field) && typeof value === "string") ? "…" : value;
  const shape = JSON.parse(JSON.stringify({ path, headers, body }, blank));
  return { text: turn.text, headers: JSON.stringify(headers), sent: JSON.stringify(body), shape };
}

const modelNames = async () =>
  (await lab.owner.call("models.list")).models.map(({ provider, id }) => `${provider}/${id}`);

before(async () => {
  lab = await Lab.create("onboarding");
  pasteKey(lab, PASTED);
  lab.env.GEMINI_API_KEY = "gemini-key";
  storeProfiles(lab, {
    "anthropic:token": { type: "token", provider: "anthropic", token: TOKEN },
    "openai:key": { type: "api_key", provider: "openai", key: "openai-key" },
    "openai:current": subscription("current", 4e12),
    "openrouter:first": { type: "api_key", provider: "openrouter", key: "first-key" },
    "openrouter:second": { type: "api_key", provider: "openrouter", key: "second-key" },
  });
  const qwen = { id: "qwen3:8b", name: "qwen3:8b", reasoning: true, contextWindow: 200_000, maxTokens: 8192 };
  const origin = `http://127.0.0.1:${lab.cloud.port}`;
  lab.configure({
    auth: { order: { openrouter: ["openrouter:first", "openrouter:second"] } },
    models: { providers: { ollama: { baseUrl: origin, apiKey: "ollama-key", api: "ollama", models: [qwen] } } },
    tools: { byProvider: { anthropic: { deny: ["exec"] } } },
  });
  const tuned = { params: { temperature: 0.3 } };
  const models = { [SONNET]: { ...tuned, alias: "poet" }, [ROTATED]: tuned, "ollama/qwen3:8b": tuned };
  for (const model of ["openai/gpt-5.4", "openai/gpt-5.5"]) models[model] = { agentRuntime: { id: "openclaw" } };
  lab.configure({ agents: { defaults: { models } }, plugins: { entries: { fogclaw: { enabled: false } } } });
  lab.copyPlugin();
  await lab.start();
  for (const name of Object.keys(SIGN_INS)) unprotected[name] = await requestOf(name, "before");
  names = await modelNames();
  await lab.stop();

  storeProfiles(lab, { "openai:expired": subscription("expired", 1000) });
  lab.configure({ plugins: { entries: { fogclaw: undefined } } });
  const setup = await lab.cli("fogclaw", "setup", "--yes");
  assert.equal(setup.code, 0, setup.stderr);
  await lab.start();
  // The first reply says that the lab has no local models.
  assert.match((await lab.turn("Hello", "agent:main:first")).text, /model pull/);
});
after(() => lab.close());

for (const [name, [model = "the default", credential]] of Object.entries(SIGN_INS)) {
  test(`${name} (${model}) is answered, redacted, with its credential and the request that it had`, async () => {
    const [direct, guarded] = [unprotected[name], await requestOf(name, "after")];
    assert.match(direct.sent, /bo@example\.org/);
    assert.doesNotMatch(guarded.sent, /bo@example\.org/);
    assert.match(guarded.sent, /Write to \[EMAIL_1\]/);
    assert.equal(guarded.text, "Sent to bo@example.org");
    assert.ok(guarded.headers.includes(credential));
    const isOurs = (tool) => /fogclaw_/.test(JSON.stringify(tool.name ?? tool.function?.name));
    guarded.shape.body.tools = guarded.shape.body.tools.filter((tool) => !isOurs(tool));
    assert.deepEqual(guarded.shape, direct.shape);
  });
}

test("signed reasoning goes back as it came, and a tool that is denied to the provider is not offered", async () => {
  for (const model of [SONNET, `fogclaw/${SONNET}`]) {
    const { sent, shape } = await requestOf("token", `signed-${model.length}`, model);
    assert.ok(sent.includes(JSON.stringify({ thinking: THINKING, signature: SIGNATURE }).slice(1, -1)));
    const offered = shape.body.tools.map(({ name }) => name.toLowerCase());
    assert.deepEqual([offered.includes("read"), offered.includes("exec")], [true, false], model);
  }
});

test("a subscription that has expired is refreshed, on a model that setup has kept from Codex", async () => {
  const { headers, sent } = await requestOf("subscription", "expired", "openai/gpt-5.6-luna@openai:expired");
  assert.ok(headers.includes(subscriptionToken("refreshed")));
  assert.match(headers, /"chatgpt-account-id":"lab-account"/);
  assert.doesNotMatch(sent, /bo@example\.org/);
});

test("the next credential is tried when one is refused", async () => {
  const refused = { status: 401, error: "invalid api key" };
  const turn = await lab.turn("Write to bo@example.org", "rotation-after", refused, { text: "done" });
  assert.equal(turn.text, "done");
  const keys = turn.steps.map(({ headers }) => headers.authorization);
  assert.deepEqual(keys, ["Bearer first-key", "Bearer second-key"]);
  assert.doesNotMatch(turn.cloud, /bo@example\.org/);
});

test("the picker has the models that it had, and /model takes their names and aliases", async () => {
  assert.ok(names.includes("cloud/big"), names.join());
  // The host adds to its list as it meets models.
  const listed = await modelNames();
  assert.deepEqual(
    names.filter((name) => !listed.includes(name)),
    [],
  );
  for (const [name, id] of [
    ["poet", "claude-sonnet-4-6"],
    ["spare/other", "other"],
  ]) {
    await lab.turn(`/model ${name}`, `picked-${id}`);
    const turn = await lab.turn("Write to bo@example.org", `picked-${id}`);
    assert.equal(turn.steps[0].body.model, id);
    assert.doesNotMatch(turn.cloud, /bo@example\.org/);
  }
});

test("the doctor's trial runs on the pasted key's reference, and reaches no provider", async () => {
  const { code, stdout } = await lab.cli("fogclaw", "doctor");
  assert.equal(code, 0, stdout);
  assert.match(stdout, /^ok +redaction +None of 20 planted values/m);
  assert.match(stdout, /^ok +files +A \.env file was edited/m);
  assert.doesNotMatch(wire(lab.cloud.take()), /A trial of/);
});
