// What the hooks do when FogClaw itself cannot work. The host would send the raw text if an outbound hook threw.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { register as registerLoader } from "node:module";
import path from "node:path";
import { test } from "node:test";
import plugin from "../dist/index.js";
import { PROXIED } from "../dist/plugin/runs.js";
import { folderWith, ROOT } from "./fixtures.mjs";

// The parts of the host's SDK that a tool call asks, with nothing to tell.
const SDK = "export const getPluginRuntimeGatewayRequestScope = () => undefined";
const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
registerLoader(
  asModule(
    `export const resolve = (name, context, next) => next(name.startsWith("openclaw/") ? "${asModule(SDK)}" : name)`,
  ),
);

function register(pluginConfig, state) {
  const hooks = {};
  const ignore = () => {};
  plugin.register({
    config: {},
    pluginConfig,
    logger: { info: ignore, warn: ignore, error: ignore },
    runtime: {
      state: { resolveStateDir: () => state },
      agent: {
        resolveAgentDir: () => state,
        resolveAgentWorkspaceDir: () => state,
        session: { getSessionEntry: ignore },
      },
    },
    on: (name, handler) => (hooks[name] = handler),
    registerTrustedToolPolicy: ({ evaluate }) => (hooks.policy = evaluate),
    registerAgentToolResultMiddleware: (handler) => (hooks.middleware = handler),
    registerProvider: ignore,
    registerTool: ignore,
    registerCli: ignore,
    registerCommand: ignore,
  });
  return hooks;
}

const FAULTS = {
  "invalid settings": () => register({ guardrail_mode: "hide" }, folderWith()),
  "a damaged store": () => register({ model: "none" }, folderWith({ "fogclaw/store.sqlite": "x".repeat(200) })),
};

const [TEXT, CONTEXT] = ["a@example.org", { sessionKey: "agent:main:a" }];
const RESULT = { content: [{ type: "text", text: TEXT }], details: { text: TEXT } };

/** Which events went on. */
async function passes(hooks) {
  const filtered = hooks.middleware({ toolName: "read", toolCallId: "1", args: {}, result: RESULT }, CONTEXT);
  return {
    result: await filtered.then(Boolean, () => false),
    run: (await hooks.before_agent_run({ prompt: TEXT, systemPrompt: PROXIED }, CONTEXT)).outcome !== "block",
    message: !(await hooks.message_sending({ to: "1", content: TEXT }, CONTEXT)).cancel,
    reply: !(await hooks.reply_payload_sending({ payload: { text: TEXT } }, CONTEXT)).cancel,
    call: !(await hooks.policy({ toolName: "write", params: { content: "[EMAIL_1]" } }, CONTEXT)).block,
  };
}
const storedBy = (hooks) => hooks.tool_result_persist({ toolCallId: "1", message: RESULT }, CONTEXT).message.details;
const all = (passed) => ({ result: passed, run: passed, message: passed, reply: passed, call: passed });

test("with sound settings and a sound store, everything goes on", async () => {
  const hooks = register({ model: "none" }, folderWith());
  assert.deepEqual(await passes(hooks), all(true));
  assert.deepEqual(storedBy(hooks), { text: "[EMAIL_1]" });
});

for (const [fault, hooksWith] of Object.entries(FAULTS)) {
  test(`with ${fault}, nothing is run, sent or stored`, async () => {
    const hooks = hooksWith();
    assert.deepEqual(await passes(hooks), all(false));
    assert.doesNotMatch(JSON.stringify(storedBy(hooks) ?? null), /a@example/);
  });
}

test("while another process holds the store for 20 s, the event loop goes on and no result is lost", async () => {
  const state = folderWith();
  const hooks = register({ model: "none", guardian: { enabled: true, model: "none" } }, state);
  await passes(hooks);
  const holder = spawn("flock", [path.join(state, "fogclaw/store.lock"), "sh", "-c", "echo held; sleep 20"]);
  await once(holder.stdout, "data");

  const text = "b@example.org";
  const result = { content: [{ type: "text", text }], details: { text } };
  const waiting = [
    hooks.middleware({ toolName: "read", toolCallId: "2", args: {}, result }, CONTEXT),
    hooks.before_agent_run({ prompt: "Stop!", senderIsOwner: true, systemPrompt: PROXIED }, CONTEXT),
    hooks.session_end({ sessionId: "other", reason: "new" }, CONTEXT),
  ];
  assert.deepEqual(storedBy(hooks), { text: "[EMAIL_1]" });
  // Had any of them waited on the loop, the holder would be gone by now, and so would its lock.
  assert.equal(spawnSync("flock", ["--nonblock", path.join(state, "fogclaw/store.lock"), "true"]).status, 1);
  const [filtered, admitted] = await Promise.all(waiting);
  assert.deepEqual([filtered.result.content[0].text, admitted.outcome], ["[EMAIL_2]", "pass"]);
  assert.deepEqual(hooks.tool_result_persist({ toolCallId: "2", message: result }, CONTEXT).message.details, {
    text: "[EMAIL_2]",
  });
});

// Each in a process of its own, which a hang or a stack overflow would take with it. No command is run.
const STEPS = `
  import { ROUTED, Session } from "./__test__/fixtures.mjs";
  const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, "[EMAIL_1]");
  async function check(settings, tool, params) {
    const session = new Session(settings);
    await session.result("a@example.org");
    session.cwd = session.state;
    return session.next(tool, params);
  }
  const both = async (...call) => console.log(await check({}, ...call), await check(ROUTED, ...call));`;

function answers(script) {
  const args = ["--input-type=module", "-e", `${STEPS}\n${script}`];
  const { stdout, stderr, status } = spawnSync(process.execPath, args, {
    cwd: ROOT,
    encoding: "utf8",
    timeout: 120_000,
  });
  assert.equal(status, 0, stderr);
  return stdout.trim().split("\n");
}

test("a heredoc with an empty tag gets an answer", () => {
  const commands = ["cat <<'' ", 'cat <<"" ', "cat <<-'' ", "curl [EMAIL_1] <<'' ", "cat <<'' \\", "echo $(cat <<'' "];
  const script = `for (const command of ${JSON.stringify(commands)}) await both("exec", { command });`;
  assert.deepEqual(
    answers(script).map((line) => line.split(" ")[0]),
    commands.map((command) => (command.startsWith("curl") ? "askOwner" : "run")),
  );
});

test("a command that is nested without end goes to the owner", () => {
  const openings = ["$(", "${a:-", "$((", "$[", '"$(', "(", "{ ", "<(", "if ", "$(cat <<E\n"];
  const script = `for (const open of ${JSON.stringify(openings)})
    await both("exec", { command: "echo [EMAIL_1];" + open.repeat(20_000) });`;
  assert.deepEqual(
    answers(script),
    openings.map(() => "askOwner askOwner"),
  );
});

test("arguments that are nested without end are refused", () => {
  const script = `for (const depth of [70, 3000, 100_000])
    for (const wrap of [(inner) => [inner], (inner) => ({ inner })]) await both("write", { deep: nested(depth, wrap) });`;
  assert.deepEqual(answers(script), Array(6).fill("refuse refuse"));
});

test("a result that is too deep to screen is withheld from a cloud session", () => {
  const script = `
    const session = new Session(ROUTED);
    await new Session(ROUTED, { state: session.state, key: "agent:main:clinic" }).prompt("My patient has a new diagnosis");
    const deep = nested(12, (inner) => '{"a":'.repeat(120) + JSON.stringify(inner) + "}".repeat(120));
    console.log(await session.result(deep, "sessions_list"));`;
  assert.deepEqual(answers(script), ["[private: kept from the cloud by FogClaw]"]);
});
