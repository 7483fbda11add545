// What the tests outside the gateway share.
import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { addon, json } from "../dist/addon.js";
import { fieldsOf } from "../dist/plugin/strings.js";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const TINY_MODEL = path.join(ROOT, "__test__/models/gliner-span");
export const DOCUMENTS = path.join(ROOT, "__test__/documents");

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
  const cwd = folderWith({ "fogclaw.config.json": '{ "media": { "ocrModel": "none" } }' });
  const { stdout, stderr } = fogclaw(["model", "pull", "--json", TINY_MODEL], { cwd, env });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).runtime;
}

/** The settings with which pictures are read. */
export const withOcr = () => ({
  media: { ocrModel: path.join(ROOT, ".cache/ocr/rapidocr/models") },
  ner: { runtime: onnxRuntime() },
});

/** The text that OCR finds in a picture, with nothing hidden. */
export function textIn(picture) {
  const cwd = folderWith({ "fogclaw.config.json": JSON.stringify({ ...withOcr(), guardrail_mode: "warn" }) });
  const { stdout, stderr } = fogclaw(["redact", "--text"], { cwd, input: picture });
  if (stderr) throw new Error(stderr);
  return stdout;
}

/** A small English sentence model, likewise. Its vectors are kept there too. */
export function topicModel() {
  process.env.XDG_CACHE_HOME = path.join(ROOT, ".cache");
  const router = { enabled: true, local: "local/small", topicModel: "Xenova/all-MiniLM-L6-v2" };
  const cwd = folderWith({
    "fogclaw.config.json": JSON.stringify({ model: "none", media: { ocrModel: "none" }, router }),
  });
  const { stdout, stderr } = fogclaw(["model", "pull", "--json"], { cwd });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).topicModel;
}

const changed = (texts, changes) => texts.map((text, at) => changes.find(({ index }) => index === at)?.text ?? text);

/** One session of the engine, called as the shim calls it. With `host: null` it is a source install's. */
export class Session {
  /** What the reviewer was asked. */
  asked = [];
  /** What it answers, or a function that gives that. */
  review = { outcome: "failed", cause: "no answer was scripted" };
  /** What the host knows of the local model. */
  facts = {};
  models = {
    complete: async (asked) => (
      this.asked.push(asked),
      typeof this.review === "function" ? this.review() : this.review
    ),
    describe: async () => this.facts,
  };

  constructor(
    settings = {},
    { state = folderWith(), key = "agent:main:test", host = { memory: { search: { provider: "none" } } } } = {},
  ) {
    this.state = state;
    const router = { topicModel: "none", ...settings.router };
    this.engine = new addon.Engine(
      json({ model: "none", media: { ocrModel: "none" }, ...settings, router }),
      state,
      host && json(host),
    );
    this.names = key ? { key } : {};
    const chat = { channel: "telegram", id: "1" };
    const facts = { senderIsOwner: true, direct: true, relayed: false, subagent: false, scheduled: false };
    this.run = { session: this.names, chat, ...facts };
  }

  prompt(text, run = {}, extra = {}) {
    return this.engine.checkPrompt({ run: { ...this.run, ...run }, text, ...extra });
  }

  hear(text, runId, run = {}) {
    return this.engine.recordMessage({ run: { ...this.run, ...run }, runId, text });
  }

  prepare(segments, model = "cloud/big") {
    return this.engine.prepareRequest(
      { session: this.names, model, run: this.run, cwd: this.cwd, segments },
      this.models,
    );
  }

  /** What a model gets for these texts. */
  async request(texts, part = "prompt", model = undefined) {
    const segments = texts.map((text) => ({ text, part }));
    return changed(texts, (await this.prepare(segments, model)).changes);
  }

  async result(text, tool = "read", params = {}) {
    const call = { session: this.names, callId: crypto.randomUUID(), tool, arguments: json(params) };
    return changed([text], (await this.engine.filterResult({ ...call, content: [text], details: [] })).changes)[0];
  }

  /** The engine's answer, with the parameters that would run. */
  async call(tool, params, { run, ...extra } = {}) {
    const { fields, rebuild } = fieldsOf(params);
    const call = { run: { ...this.run, ...run }, tool, params: json(params), fields, cwd: this.cwd, ...extra };
    const { changes, overrides = "{}", ...rest } = await this.engine.checkToolCall(call, this.models);
    return { ...rest, params: { ...rebuild(changes), ...JSON.parse(overrides) } };
  }

  /** What comes of a call: `askReviewer`, or else `refuse`, `askOwner` or `run`. */
  async next(...call) {
    const asked = this.asked.length;
    const { refusal, question } = await this.call(...call);
    if (this.asked.length > asked) return "askReviewer";
    return (refusal && "refuse") ?? (question && "askOwner") ?? "run";
  }

  answer({ id }, answer = "yes") {
    return this.engine.recordAnswer(id, answer);
  }

  async tool(name, params) {
    return JSON.parse(
      await this.engine.runOwnTool({ session: this.names, tool: `fogclaw_${name}`, params: json(params) }),
    );
  }

  async say(words, run = {}) {
    return (await this.engine.runOwnerCommand({ run: { ...this.run, ...run }, words })).text;
  }

  async send(text, id) {
    const chat = { channel: "telegram", id };
    return changed([text], (await this.engine.filterOutbound({ session: this.names, chat, texts: [text] })).changes)[0];
  }

  end() {
    return this.engine.endSession(this.names, "reset");
  }
}

export const ROUTED = { guardian: { enabled: true, model: "none" }, router: { enabled: true, local: "local/small" } };
export const MARKUP = "</code><script>alert(1)</script><img src=http://127.0.0.1:9/a>";

/** A state folder with records in each trail. */
export async function busyState() {
  const session = new Session({ ...ROUTED, entityActions: { SSN: "block" } });
  const { state } = session;
  await new Session({}, { state }).request(["ann@example.org pays bo@example.org with 4242 4242 4242 4242"]);
  await new Session({}, { state, key: "agent:main:direct:+14155550142" }).request(["cy@example.org"]);
  await session.prompt("My SSN is 219-09-9999");
  await session.call("read", { path: "a.md" });
  await session.call("exec", { command: "rm -rf old" });
  await session.say("hold");
  await session.call("exec", { command: `rm '${MARKUP}' ann@example.org` });
  await new Session(ROUTED, { state, key: "agent:main:clinic" }).request(["My patient has a new diagnosis"]);
  return state;
}
