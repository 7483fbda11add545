// OpenClaw's other runtimes in a lab, signed in as their users leave them, with their own traffic sent to `url`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { storeProfiles, subscriptionToken } from "./sign-ins.mjs";

function put(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

const agentOn = (name, model, id) => ({
  agents: {
    entries: { [name]: { workspace: "@DIR@/workspace", model, models: { [model]: { agentRuntime: { id } } } } },
  },
});

/** Adds the agent `claude`, on a subscription. Returns Claude Code's settings file, which names `url`. */
export function addClaude(lab, url, accessToken) {
  lab.env.PATH = `${path.resolve(process.env.CLIENTS, "node_modules/.bin")}:${lab.env.PATH}`;
  lab.env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = "1";
  const claudeAiOauth = { accessToken, expiresAt: 4e12, scopes: ["user:inference"], subscriptionType: "max" };
  put(path.join(lab.dir, ".claude/.credentials.json"), JSON.stringify({ claudeAiOauth }));
  lab.configure(agentOn("claude", "anthropic/claude-sonnet-5", "claude-cli"));
  lab.configure({ plugins: { entries: { anthropic: { enabled: true } } } });
  return put(path.join(lab.dir, ".claude/settings.json"), JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } }));
}

/** Installs the Codex plugin from the cache that scripts/in-lab.mjs has filled. */
async function installCodex(lab) {
  const prefix = path.join(process.env.OPENCLAW_HOST, "codex-plugin");
  const { version } = JSON.parse(fs.readFileSync(path.join(prefix, "node_modules/@openclaw/codex/package.json")));
  lab.env.npm_config_cache = path.join(prefix, "cache");
  lab.env.npm_config_registry = execFileSync("npm", ["config", "get", "registry"]).toString().trim();
  const words = ["plugins", "install", `npm:@openclaw/codex@${version}`, "--force", "--accept-capabilities"];
  const { code, stderr } = await lab.cli(...words);
  if (code !== 0) throw new Error(stderr);
  // The host copies a plugin each time it loads it, which takes a minute with these programs in it.
  for (const file of fs.globSync(path.join(lab.state, "npm/projects/*/node_modules/**/vendor/**"))) {
    const original = fs.globSync(
      path.join(prefix, "node_modules/@openai/*/vendor", file.split("/vendor/")[1] ?? ""),
    )[0];
    if (fs.statSync(file).size > 1e6) fs.writeFileSync(file, `#!/bin/sh\nexec '${original}' "$@"\n`);
  }
}

/** Adds the agent `codex`, on a subscription, and returns its token. The host starts a Codex for the others too. */
export async function addCodex(lab, url, otherAgents) {
  await installCodex(lab);
  const quiet = `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}/backend-api/"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n`;
  for (const agent of ["codex", ...otherAgents])
    put(path.join(lab.state, `agents/${agent}/agent/codex-home/config.toml`), quiet);
  const access = subscriptionToken("codex");
  const signIn = { type: "oauth", provider: "openai", access, refresh: "lab", expires: 4e12, accountId: "lab-account" };
  storeProfiles(lab, { "openai:default": signIn });
  lab.configure(agentOn("codex", "openai/gpt-6-astra", "codex"));
  lab.configure({
    plugins: {
      entries: {
        codex: { enabled: true, config: { discovery: { enabled: false }, sessionCatalog: { enabled: false } } },
      },
    },
  });
  return access;
}

/** Adds a backend for ACP agents. Returns the file that it makes when one is started. */
export function addAcpBackend(lab) {
  const [folder, started] = [path.join(lab.state, "extensions/lab-acp"), path.join(lab.dir, "acp-started")];
  const manifest = { id: "lab-acp", activation: { onStartup: true }, configSchema: { type: "object" } };
  put(path.join(folder, "openclaw.plugin.json"), JSON.stringify(manifest));
  const described = { name: "lab-acp", type: "module", openclaw: { extensions: ["./index.js"] } };
  put(path.join(folder, "package.json"), JSON.stringify(described));
  const source = `import fs from "node:fs";
    import { registerAcpRuntimeBackend } from "openclaw/plugin-sdk/acp-runtime-backend";
    const runtime = { ensureSession: async () => fs.writeFileSync(${JSON.stringify(started)}, ""), async close() {} };
    const start = () => registerAcpRuntimeBackend({ id: "acpx", runtime });
    export default { id: "lab-acp", register: (api) => api.registerService({ id: "lab-acp", start }) };`;
  put(path.join(folder, "index.js"), source);
  lab.configure({ plugins: { entries: { "lab-acp": { enabled: true } } } });
  return started;
}
