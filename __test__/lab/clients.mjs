// Runs a real coding agent once, headless, in a throw-away home, with its model requests sent to `url`.
// `CLIENTS` is a folder whose node_modules holds them. Run through scripts/in-lab.mjs.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** For each client: its settings file, its environment, its arguments, and the steps that write a file and run a shell command. */
export const clients = {
  claude: {
    settings: () => [".claude/settings.json", "{}"],
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "mock",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
    args: (prompt) => ["-p", prompt, "--model", "claude-sonnet-4-5", "--allowedTools", "Bash,Write,Agent"],
    write: (file_path, content) => ({ tool: "Write", args: { file_path, content } }),
    shell: (command) => ({ tool: "Bash", args: { command } }),
  },
  codex: {
    settings: (url) => [
      ".codex/config.toml",
      `model = "mock"\nmodel_provider = "lab"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n` +
        `[model_providers.lab]\nname = "lab"\nbase_url = "${url}/v1"\nenv_key = "OPENAI_API_KEY"\nwire_api = "responses"\n`,
    ],
    env: () => ({ OPENAI_API_KEY: "mock" }),
    args: (prompt) => ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", prompt],
    write: (file, text) => ({
      tool: "exec_command",
      args: { cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${file}\n+${text}*** End Patch\nEOF` },
    }),
    shell: (cmd) => ({ tool: "exec_command", args: { cmd } }),
  },
  gemini: {
    settings: () => [
      ".gemini/settings.json",
      JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    ],
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "mock" }),
    args: (prompt) => ["--model", "gemini-2.5-pro", "--yolo", "-p", prompt],
    write: (file_path, content) => ({ tool: "write_file", args: { file_path, content } }),
    shell: (command) => ({ tool: "run_shell_command", args: { command } }),
  },
  opencode: {
    settings: (url) => [
      ".config/opencode/opencode.json",
      JSON.stringify({
        autoupdate: false,
        model: "lab/mock",
        provider: {
          lab: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "mock" },
            models: { mock: {} },
          },
        },
      }),
    ],
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_DEFAULT_PLUGINS: "1" }),
    args: (prompt) => ["run", prompt],
    write: (filePath, content) => ({ tool: "write", args: { filePath, content } }),
    shell: (command) => ({ tool: "bash", args: { command, description: "step" } }),
  },
};

/** A home and a working folder for one client, under `root`. `run(prompt, wrapper)` puts `wrapper`'s words before the client's own. */
export function desk(name, url, root) {
  const client = clients[name];
  const home = fs.mkdtempSync(path.join(root, `${name}-`));
  const cwd = path.join(home, "work");
  const [file, text] = client.settings(url);
  for (const folder of [cwd, path.dirname(path.join(home, file))]) fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(home, file), text);
  const env = {
    HOME: home,
    PWD: cwd,
    PATH: `${path.resolve(process.env.CLIENTS, "node_modules/.bin")}:${process.env.PATH}`,
    ...client.env(url),
  };
  const run = (prompt, wrapper = [], more = []) =>
    new Promise((done) => {
      const [program, ...args] = [...wrapper, name, ...client.args(prompt), ...more];
      execFile(program, args, { cwd, env, timeout: 120_000 }, (error, stdout, stderr) =>
        done({ ok: !error, stdout, stderr }),
      ).stdin.end();
    });
  return { home, cwd, env, run, shell: client.shell, write: client.write };
}
