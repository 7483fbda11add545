// Runs Node with the given arguments where the real OpenClaw can run: with a debug build of the plugin, a Node
// that is new enough, and, where the system allows it, no network but loopback. With --release first, the build
// is a release build. With --agents, the coding agents and OpenClaw's plugin for Codex are installed too.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CACHE, fail, isInstalled, ROOT, run } from "./run.mjs";

const { openclawVersion } = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8")).openclaw.build;

const AGENTS = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
  "opencode-ai@1.19.5",
];
const CODEX_PLUGIN = "@openclaw/codex@2026.9.5";

/** @returns {string} A Node that OpenClaw runs on. */
function hostNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if ((major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26) return process.execPath;
  const prefix = path.join(CACHE, "node");
  const node = path.join(prefix, "bin/node");
  if (!isInstalled(node)) {
    if (!isInstalled("micromamba")) {
      fail(
        `OpenClaw needs Node 24.16 or later (not 25), and this is ${process.version}. Install one from https://nodejs.org`,
      );
    }
    run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge", "nodejs>=24.16,<25"]);
  }
  return node;
}

const node = hostNode();
const host = path.join(CACHE, `openclaw-${openclawVersion}`);
const clients = path.join(CACHE, `agents-${AGENTS.map((name) => name.split("@").at(-1)).join("-")}`);
const env = {
  ...process.env,
  OPENCLAW_HOST: host,
  CLIENTS: clients,
  PATH: path.dirname(node) + path.delimiter + process.env.PATH,
};
function install(prefix, ...words) {
  if (fs.existsSync(path.join(prefix, "node_modules/.package-lock.json"))) return;
  fs.mkdirSync(prefix, { recursive: true });
  run("npm", ["install", "--prefix", prefix, ...words], { env });
}

install(host, "--ignore-scripts", `openclaw@${openclawVersion}`);
const args = process.argv.slice(2);
if (args[0] === "--agents" && args.shift()) {
  // Two of them put their program in place with a script.
  install(clients, "--ignore-scripts=false", ...AGENTS);
  // The tests have OpenClaw install it from this cache, since it trusts only a plugin that it has installed.
  const plugin = path.join(host, "codex-plugin");
  install(plugin, "--cache", path.join(plugin, "cache"), "--ignore-scripts", "--legacy-peer-deps", CODEX_PLUGIN);
}
run(process.execPath, ["scripts/build.mjs", ...(args[0] === "--release" ? [args.shift()] : [])]);

const loopbackOnly = ["--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
if (spawnSync("unshare", [...loopbackOnly, "true"]).status === 0) {
  run("unshare", [...loopbackOnly, node, ...args], { env });
} else {
  run(node, args, { env });
}
