// What the hooks do when FogClaw itself cannot work. The host would send the raw text if an outbound hook threw.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { register as registerLoader } from "node:module";
import { test } from "node:test";
import plugin from "../dist/index.js";
import { folderWith, ROOT } from "./fixtures.mjs";

// Without the host's SDK, the tool policy would block every call, whatever the fault.
const asModule = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const SDK = asModule("export function getPluginRuntimeGatewayRequestScope() {}");
registerLoader(
  asModule(
    `export const resolve = (name, context, next) => next(name.startsWith("openclaw/") ? "${SDK}" : name, context);`,
  ),
);
const WRITE = { toolName: "write", params: { path: "a.txt", content: "[EMAIL_1]" } };

function register(pluginConfig, state) {
  const hooks = {};
  const ignore = () => {};
  plugin.register({
    config: {},
    pluginConfig,
    logger: { info: ignore, warn: ignore, error: ignore },
    runtime: {
      state: { resolveStateDir: () => state },
      agent: { resolveAgentWorkspaceDir: () => state, session: { getSessionEntry: ignore } },
    },
    on: (name, handler) => (hooks[name] = handler),
    registerTrustedToolPolicy: ({ evaluate }) => (hooks.policy = evaluate),
    registerAgentToolResultMiddleware: ignore,
    registerProvider: ignore,
    registerTool: ignore,
    registerCli: ignore,
    registerCommand: ignore,
  });
  return hooks;
}

test("with no fault, the same prompt, message and call go through", async () => {
  const [hooks, text, context] = [
    register({ model: "none" }, folderWith()),
    "a@example.org",
    { sessionKey: "agent:main:b" },
  ];
  assert.equal((await hooks.before_agent_run({ prompt: text }, context)).outcome, "pass");
  assert.equal((await hooks.message_sending({ to: "1", content: text }, context)).content, "[EMAIL_1]");
  assert.equal((await hooks.policy(WRITE, context)).params?.content, text);
});

const FAULTS = {
  "invalid settings": () => register({ guardrail_mode: "hide" }, folderWith()),
  "a damaged store": () => register({ model: "none" }, folderWith({ "fogclaw/store.sqlite": "x".repeat(200) })),
};

for (const [fault, hooksWith] of Object.entries(FAULTS)) {
  test(`with ${fault}, nothing is run, sent or stored`, async () => {
    const [hooks, text, context] = [hooksWith(), "a@example.org", { sessionKey: "agent:main:a" }];
    assert.equal((await hooks.before_agent_run({ prompt: text }, context)).outcome, "block");
    assert.equal((await hooks.message_sending({ to: "1", content: text }, context)).cancel, true);
    assert.equal((await hooks.reply_payload_sending({ payload: { text } }, context)).cancel, true);
    assert.equal((await hooks.policy(WRITE, context)).block, true);
    const stored = hooks.tool_result_persist(
      { message: { content: [{ type: "text", text }], details: { text } } },
      context,
    );
    assert.doesNotMatch(JSON.stringify(stored), /a@example/);
  });
}

// Each in a process of its own, which a hang or a stack overflow would take with it. No command is run.
const STEPS = `
  import { plain } from "./dist/addon.js";
  import { gather, mapStrings } from "./dist/plugin/strings.js";
  import { ROUTED, Session } from "./__test__/fixtures.mjs";
  const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, "[EMAIL_1]");
  async function check(settings, tool, params) {
    const session = new Session(settings);
    await session.result("a@example.org");
    const call = plain({ run: session.run, tool, params, cwd: session.state });
    const fields = gather((visit) => mapStrings(params, visit));
    const { texts, refusal } = await session.engine.release(call, fields.notes, fields.texts);
    if (refusal) return "refuse";
    await session.engine.confine(call, plain(fields.rebuild(texts)));
    return (await session.engine.judge(call, plain(fields.rebuild(texts)), null)).next;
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
    commands.map(() => "run"),
  );
});

test("a command that is nested without end goes to the owner", () => {
  const openings = ["$(", "${a:-", "$((", "$[", '"$(', "(", "{ ", "<(", "if ", "$(cat <<E\n"];
  const script = `for (const open of ${JSON.stringify(openings)})
    await both("exec", { command: "echo [EMAIL_1];" + open.repeat(20_000) });`;
  assert.deepEqual(
    answers(script),
    openings.map(() => "run askOwner"),
  );
});

test("arguments that are nested without end are refused", () => {
  const script = `for (const depth of [70, 3000, 100_000])
    for (const wrap of [(inner) => [inner], (inner) => ({ inner })]) await both("write", { deep: nested(depth, wrap) });`;
  assert.deepEqual(answers(script), Array(6).fill("refuse refuse"));
});

test("a result that is too deep to screen is withheld from a cloud session", () => {
  const script = `
    const [{ engine, names }, text] = [new Session(ROUTED), "My patient has a new diagnosis"];
    await engine.route({ session: { key: "agent:main:clinic" }, model: "cloud/big", turn: true, parts: ["prompt"], calls: [null] }, [text]);
    const deep = nested(12, (inner) => '{"a":'.repeat(120) + JSON.stringify(inner) + "}".repeat(120));
    console.log((await engine.screenResult(names, "sessions_list", {}, [deep]))[0]);`;
  assert.deepEqual(answers(script), ["[private: kept from the cloud by FogClaw]"]);
});
