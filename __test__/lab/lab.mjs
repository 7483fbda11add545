// The real OpenClaw in a throw-away home, wired to two recording providers. Run through scripts/in-lab.mjs.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { MockProvider } from "./mock.mjs";
import { Operator, until } from "./operator.mjs";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const OPENCLAW = path.join(process.env.OPENCLAW_HOST, "node_modules/openclaw/openclaw.mjs");
const isObject = (value) => value && typeof value === "object" && !Array.isArray(value);

function merge(base, patch) {
  if (!isObject(base) || !isObject(patch)) return patch;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, merge(base[key], value)])),
  };
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The configuration that `setup` would write for the lab's one model, without the wait. */
export const protectedBy = (config = {}) => ({
  plugins: {
    entries: {
      fogclaw: {
        enabled: true,
        hooks: { allowConversationAccess: true },
        config: {
          model: "none",
          media: { ocrModel: "none" },
          revealToOwner: true,
          ...config,
          router: { topicModel: "none", ...config.router },
        },
      },
    },
  },
});

export class Lab {
  static async create(name, ...configs) {
    const lab = new Lab();
    lab.dir = fs.mkdtempSync(path.join(os.tmpdir(), `lab-${name}-`));
    lab.state = path.join(lab.dir, ".openclaw");
    lab.workspace = path.join(lab.dir, "workspace");
    lab.configPath = path.join(lab.state, "openclaw.json");
    for (const folder of ["workspace", ".openclaw", "tmp"]) fs.mkdirSync(path.join(lab.dir, folder));
    lab.cloud = await new MockProvider("cloud", path.join(lab.dir, "wire.jsonl")).start();
    lab.local = await new MockProvider("local", path.join(lab.dir, "wire.jsonl")).start();
    lab.port = await freePort();
    lab.env = {
      PATH: process.env.PATH,
      HOME: lab.dir,
      TMPDIR: path.join(lab.dir, "tmp"),
      OPENCLAW_STATE_DIR: lab.state,
      NODE_COMPILE_CACHE: path.join(process.env.OPENCLAW_HOST, "compile-cache"),
      OPENCLAW_NO_AUTO_UPDATE: "1",
      OPENCLAW_DISABLE_BONJOUR: "1",
      DO_NOT_TRACK: "1",
      HF_HUB_OFFLINE: "1",
      NO_COLOR: "1",
      npm_config_offline: "true",
      NODE_OPTIONS: `--import=${new URL("official-hosts.mjs", import.meta.url)}`,
      LAB_PROVIDER_PORT: lab.cloud.port,
    };
    fs.copyFileSync(path.join(import.meta.dirname, "openclaw.base.json"), lab.configPath);
    for (const config of [{ gateway: { port: lab.port } }, ...configs]) lab.configure(config);
    return lab;
  }

  /** A running gateway with the built package in its extensions folder. */
  static async running(name, ...configs) {
    const lab = await Lab.create(name, ...configs);
    lab.copyPlugin();
    await lab.start();
    return lab;
  }

  get config() {
    return JSON.parse(fs.readFileSync(this.configPath, "utf8"));
  }

  /** Deep-merges into openclaw.json; @CLOUD@, @LOCAL@ and @DIR@ are expanded, and undefined deletes a key. */
  configure(patch) {
    const text = JSON.stringify(merge(this.config, patch), null, 2);
    const expanded = text.replaceAll("@CLOUD@", this.cloud.baseUrl).replaceAll("@LOCAL@", this.local.baseUrl);
    fs.writeFileSync(this.configPath, expanded.replaceAll("@DIR@", this.dir));
  }

  write(file, text) {
    const target = path.join(this.workspace, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, text);
  }

  read(file) {
    return fs.readFileSync(path.join(this.workspace, file), "utf8");
  }

  exists(file) {
    return fs.existsSync(path.join(this.workspace, file));
  }

  /** The records of an audit trail in the state folder. */
  trail(file) {
    return fs
      .readFileSync(path.join(this.state, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  get log() {
    return fs.readFileSync(path.join(this.dir, "gateway.log"), "utf8");
  }

  async cli(...args) {
    const options = { env: this.env, cwd: this.dir, stdio: ["ignore", "pipe", "pipe"], timeout: 300_000 };
    const child = spawn(process.execPath, [OPENCLAW, ...args], options);
    const read = async (stream) => Buffer.concat(await stream.toArray()).toString();
    const [stdout, stderr, [code]] = await Promise.all([read(child.stdout), read(child.stderr), once(child, "exit")]);
    fs.appendFileSync(
      path.join(this.dir, "cli.log"),
      `$ openclaw ${args.join(" ")}\n${stdout}${stderr}[exit ${code}]\n`,
    );
    return { code, stdout, stderr };
  }

  /** Packs the plugin and installs the tarball, as a user would. */
  install() {
    const packed = execFileSync("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", this.dir], {
      cwd: ROOT,
    });
    const tarball = path.join(this.dir, packed.toString().trim().split("\n").at(-1));
    return this.cli("plugins", "install", `npm-pack:${tarball}`, "--force", "--accept-capabilities");
  }

  copyPlugin() {
    for (const part of ["package.json", "openclaw.plugin.json", "dist"]) {
      fs.cpSync(path.join(ROOT, part), path.join(this.state, "extensions/fogclaw", part), { recursive: true });
    }
  }

  /** Starts the gateway, and connects `owner` to it. */
  async start(options) {
    const log = fs.openSync(path.join(this.dir, "gateway.log"), "a");
    const spawned = { env: this.env, cwd: this.dir, stdio: ["ignore", log, log], detached: true };
    this.gateway = spawn(process.execPath, [OPENCLAW, "gateway", "run"], spawned);
    const ready = () =>
      fetch(`http://127.0.0.1:${this.port}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      );
    await until(async () => this.gateway.exitCode !== null || (await ready()), "the gateway", 300_000);
    if (this.gateway.exitCode !== null) throw new Error(`the gateway did not start:\n${this.log}`);
    this.owner = await Operator.connect(this.port, options);
  }

  /** Changes openclaw.json, and waits until the running gateway has taken that in. */
  async reload(patch, attempts = 5) {
    const from = this.log.length;
    this.configure(patch);
    // So that a second attempt is a change too.
    fs.appendFileSync(this.configPath, " ".repeat(attempts));
    const [line] = await until(() => this.log.slice(from).match(/.*reload (applied|failed).*/), "the reload");
    // The host goes on working for a while after a turn.
    if (attempts > 1 && line.includes("retry after the work finishes")) return this.reload(patch, attempts - 1);
    if (line.includes("failed")) throw new Error(line);
  }

  async stop(signal = "SIGTERM") {
    this.owner?.close();
    if (this.gateway?.exitCode !== null || this.gateway.signalCode) return;
    process.kill(-this.gateway.pid, signal);
    await once(this.gateway, "exit");
  }

  /**
   * One turn in which the cloud model follows `script`. In the result, `cloud` and `local` are all that each
   * received, as text, and `steps` are the cloud's requests without side calls.
   */
  async turn(message, session, ...script) {
    this.cloud.script(...script);
    const reply = await this.owner.chat(message, session);
    const [requests, localRequests] = [this.cloud.take(), this.local.take()];
    const steps = requests.filter(({ body }) => body.tools?.length);
    return { ...reply, steps, requests, localRequests, cloud: wire(requests), local: wire(localRequests) };
  }

  async close() {
    await this.stop("SIGKILL");
    await Promise.all([this.cloud.stop(), this.local.stop()]);
    if (!process.env.KEEP_LAB) fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const wire = (requests) => JSON.stringify(requests.map(({ path: url, body }) => [url, body]));

/** The last tool result in a request. */
export const resultIn = ({ body }) => JSON.stringify(body.messages?.findLast(({ role }) => role === "tool")?.content);

/** A step that calls a tool behind tool search. */
export const searched = (id, args) => ({ tool: "tool_call", args: { id, args } });

/** The first placeholder with this label in the last message of a role. */
export function placeholderIn({ body }, label, role = "tool") {
  const pattern = new RegExp(`\\[${label}_\\d+\\]`);
  return body.messages
    .filter((message) => message.role === role)
    .map((message) => JSON.stringify(message.content).match(pattern)?.[0])
    .findLast(Boolean);
}
