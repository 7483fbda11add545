// What the tests outside the gateway share.
import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { addon } from "../dist/addon.js";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const TINY_MODEL = path.join(ROOT, "__test__/models/gliner-span");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "fogclaw-test-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** A new folder with these files in it. */
export function folderWith(files = {}) {
  const folder = fs.mkdtempSync(path.join(scratch, "t"));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

export function jsonLines(file) {
  return fs
    .readFileSync(path.resolve(ROOT, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function fogclaw(args, options = {}) {
  return spawnSync(process.execPath, [path.join(ROOT, "dist/bin.js"), ...args], {
    encoding: "utf8",
    maxBuffer: 1 << 30,
    ...options,
  });
}

/** For a command that calls a server in this process. */
export function fogclawInBackground(args, options = {}) {
  return promisify(execFile)(process.execPath, [path.join(ROOT, "dist/bin.js"), ...args], options);
}

/** The ONNX Runtime library, which is downloaded into .cache/ the first time. */
export function onnxRuntime() {
  const env = { ...process.env, XDG_CACHE_HOME: path.join(ROOT, ".cache") };
  const { stdout, stderr } = fogclaw(["model", "pull", "--json", TINY_MODEL], { env });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).runtime;
}

/** One session of the engine, called as the shim calls it. */
export class Session {
  constructor(
    settings = {},
    { state = folderWith(), key = "agent:main:test", host = { memory: { search: { provider: "none" } } } } = {},
  ) {
    this.state = state;
    this.engine = new addon.Engine({ model: "none", ...settings }, state, host);
    this.names = { key };
    const chat = { channel: "telegram", id: "1" };
    this.run = { session: this.names, chat, senderIsOwner: true, direct: true, relayed: false, subagent: false };
  }

  prompt(text, run = {}) {
    return this.engine.admit({ ...this.run, ...run }, text);
  }

  /** What a cloud model gets for these texts. */
  async request(texts, part = "prompt") {
    const changes = await this.engine.redactRequest(
      this.names,
      "cloud/big",
      texts,
      texts.map(() => part),
    );
    return changes.map((changed, index) => changed ?? texts[index]);
  }

  async result(text, tool = "read") {
    return (await this.engine.redactResult(this.names, { id: "call", name: tool }, [text]))[0] ?? text;
  }

  /** For a tool whose parameters are all strings. */
  async release(tool, params, run = {}) {
    const call = { run: { ...this.run, ...run }, tool, params, codeMode: false, reveals: false };
    const { texts, ...rest } = await this.engine.release(call, Object.keys(params), Object.values(params));
    return {
      ...rest,
      params: Object.fromEntries(Object.entries(params).map(([key, text], index) => [key, texts[index] ?? text])),
    };
  }

  judge(tool, params) {
    return this.engine.judge({ run: this.run, tool, params }, params, null);
  }

  async send(text, id) {
    return (await this.engine.gate(this.names, { channel: "telegram", id }, [text]))[0] ?? text;
  }
}

export const ROUTED = { guardian: { enabled: true, model: "none" }, router: { enabled: true, local: "local/small" } };
export const MARKUP = "</code><script>alert(1)</script><img src=http://127.0.0.1:9/a>";

/** A state folder with records in each trail. */
export async function busyState() {
  const session = new Session({ ...ROUTED, entityActions: { SSN: "block" } });
  const { state } = session;
  await session.request(["ann@example.org pays bo@example.org with 4242 4242 4242 4242"]);
  await new Session({}, { state, key: "agent:main:direct:+14155550142" }).request(["cy@example.org"]);
  await session.prompt("My SSN is 219-09-9999");
  await session.judge("read", { path: "a.md" });
  await session.judge("exec", { command: "rm -rf old" });
  session.engine.chatCommand(session.names, "hold");
  await session.judge("exec", { command: `rm '${MARKUP}' ann@example.org` });
  const call = {
    session: { key: "agent:main:clinic" },
    model: "cloud/big",
    turn: true,
    parts: ["prompt"],
    calls: [null],
  };
  await session.engine.route(call, ["My patient has a new diagnosis"]);
  return state;
}
