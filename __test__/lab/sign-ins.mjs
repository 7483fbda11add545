// Credentials, stored as OpenClaw's onboarding stores them.
import { execFileSync } from "node:child_process";
import path from "node:path";

/** A ChatGPT access token, from which the host reads the account. */
export function subscriptionToken(name) {
  const claims = { name, exp: 4e9, "https://api.openai.com/auth": { chatgpt_account_id: "lab-account" } };
  return [{ alg: "none" }, claims, "unsigned"].map((part) => btoa(JSON.stringify(part)).replaceAll("=", "")).join(".");
}

/** What a sign-in in the browser leaves, for which no command takes a credential. */
export function storeProfiles(lab, profiles) {
  const sdk = path.join(process.env.OPENCLAW_HOST, "node_modules/openclaw/dist/plugin-sdk/provider-auth.js");
  const script = `const { upsertAuthProfile } = await import(${JSON.stringify(sdk)});
    for (const [profileId, credential] of ${JSON.stringify(Object.entries(profiles))}) upsertAuthProfile({ profileId, credential });
    process.exit(0);`;
  execFileSync(process.execPath, ["--input-type=module", "--eval", script], { env: lab.env });
  const listed = Object.entries(profiles).map(([id, { provider, type }]) => [id, { provider, mode: type }]);
  lab.configure({ auth: { profiles: Object.fromEntries(listed) } });
}

/** What the gateway's `openclaw.setup.activate` writes for a pasted Anthropic key. */
export function pasteKey(lab, key) {
  const [model, profile] = ["anthropic/claude-opus-5", `anthropic:setup-${crypto.randomUUID()}`];
  storeProfiles(lab, { [profile]: { type: "api_key", provider: "anthropic", key } });
  lab.configure({
    agents: { defaults: { model: `${model}@${profile}`, models: { [model]: { agentRuntime: { id: "openclaw" } } } } },
    plugins: { entries: { anthropic: { enabled: true } } },
    meta: { migrations: { modelPolicyAllowlist: true, utilityModelSeparation: true } },
  });
}
