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

/** Onboards the running gateway with a pasted Anthropic key, and returns the model reference that this leaves. */
export async function pasteKey(lab, apiKey) {
  const done = await lab.owner.call("openclaw.setup.activate", { kind: "api-key", authChoice: "apiKey", apiKey });
  if (!done.ok) throw new Error(JSON.stringify(done));
  const { model } = lab.config.agents.defaults;
  return model.primary ?? model;
}
