// `fogclaw serve` in a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

export const FOGCLAW = [process.execPath, path.resolve(import.meta.dirname, "../../dist/bin.js")];

/** Settings that send every protocol to `url`. */
export const sendingTo = (url, settings = {}, others = {}) => ({
  model: "none",
  media: { ocrModel: "none" },
  ...settings,
  router: { topicModel: "none", ...settings.router },
  proxy: { providers: { anthropic: { baseUrl: url }, openai: { baseUrl: url }, gemini: { baseUrl: url }, ...others } },
});

/** `state` is its state folder, which gets the settings. */
export async function serve(state, settings, env = {}) {
  fs.mkdirSync(state, { recursive: true });
  fs.writeFileSync(path.join(state, "fogclaw.config.json"), JSON.stringify(settings));
  const args = [FOGCLAW[1], "serve", "--port", "0", "--state", state];
  const child = spawn(FOGCLAW[0], args, { cwd: state, env, stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  return { url: String(line).match(/http:\S+/)[0], state, pid: child.pid, stop: () => child.kill() };
}
