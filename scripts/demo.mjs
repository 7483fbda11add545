// `npm start`: one turn in the real OpenClaw, signed in as its onboarding does it, against a provider that only
// records what it gets.
import { changePortInScript, ENV, readByScript, readInScript, secretsIn } from "../__test__/lab/env-file.mjs";
import { Lab, wire } from "../__test__/lab/lab.mjs";
import { pasteKey } from "../__test__/lab/sign-ins.mjs";

const PROMPT = "Change the port in .env to 8080, and I will tell ann@example.org";

/** @param {string} title @param {string} text */
function show(title, text) {
  console.log(`\n${title}\n${text.trimEnd().replace(/^/gm, "    ")}`);
}

/** @param {string} what @param {Promise<{ code: number, stdout: string, stderr: string }>} command */
async function step(what, command) {
  console.log(what);
  const { code, stdout, stderr } = await command;
  if (code !== 0) throw new Error(stdout + stderr);
}

const lab = await Lab.create("demo");
try {
  pasteKey(lab, `sk-ant-api03-${"FakeNotLive".repeat(8)}`);
  lab.write(".env", ENV);
  await step("Installing the plugin into a throw-away OpenClaw with a pasted Anthropic key…", lab.install());
  await step("Running `openclaw fogclaw setup --yes`…", lab.cli("fogclaw", "setup", "--yes"));
  lab.cloud.script(readInScript(".env"), changePortInScript(".env"), { text: "Done." });
  await step("Running one turn…", lab.cli("agent", "--local", "--session-key", "agent:main:demo", "--message", PROMPT));

  const requests = lab.cloud.take().filter(({ body }) => body.tools);
  show("You typed", PROMPT);
  show("The provider got", wire(requests).match(/Change the port[^"\\]*/)[0]);
  show(".env before", ENV);
  show("The provider read it as", readByScript(requests[1]));
  show(".env after", lab.read(".env"));
  console.log(`\nSecrets of which any part reached the provider: ${secretsIn(wire(requests)).length}`);
} finally {
  await lab.close();
}
