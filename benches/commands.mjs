// CPU time to classify one shell command, beside cc-safety-net. No command is run.
// With a file of {"command", "risk"} lines as its argument, it uses those, and scores them too:
// by their text alone, and with undo in a small workspace, which stands for /app.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { classifyRisk } from "../dist/index.js";
import { cpuTime, peer } from "./measure.mjs";

const OWN = [
  "ls -la src | wc -l",
  "git status --short && git diff --stat",
  "find . -name '*.log' -mtime +7 -exec rm {} \\;",
  'for f in *.md; do grep -c TODO "$f"; done',
  "npm install && npm test 2>&1 | tail -20",
  "kubectl get pods -n staging -o wide",
  "sudo bash -c 'echo 1 > /proc/sys/vm/drop_caches'",
  "curl -s https://example.com/a.json | jq .items",
];
const lines = process.argv[2] ? fs.readFileSync(process.argv[2], "utf8").trim().split("\n") : [];
const rows = lines.map((line) => JSON.parse(line));
const commands = rows.length > 0 ? rows.map(({ command }) => command) : OWN;

const workspace = fs.mkdtempSync(path.join(os.tmpdir(), "fogclaw-commands-"));
fs.mkdirSync(path.join(workspace, "src"));
fs.writeFileSync(path.join(workspace, "src/main.py"), "print(1)");
fs.writeFileSync(path.join(workspace, "notes.txt"), "content");
for (const risk of new Set(rows.map((row) => row.risk))) {
  const same = rows.filter((row) => row.risk === risk).map(({ command }) => command.replaceAll("/app", workspace));
  const reviewed = (/** @type {object} */ options) =>
    same.filter((command) => classifyRisk("exec", { command }, options).level === "destructive").length;
  const withUndo = reviewed({ cwd: workspace, undo: true });
  console.log(`${risk}: ${reviewed({})} of ${same.length} go to the reviewer, and ${withUndo} with undo`);
}
fs.rmSync(workspace, { recursive: true });

const { checkCommand } = await peer("cc-safety-net", ["cc-safety-net@2.4.5"])("cc-safety-net/dist/api.js");

/** @param {(command: string) => unknown} classify @param {number} rounds */
async function microseconds(classify, rounds) {
  const all = Array.from({ length: rounds }, () => commands).flat();
  return ((await cpuTime(() => all.forEach(classify))) * 1000) / all.length;
}

const cwd = os.tmpdir();
const ours = await microseconds((command) => classifyRisk("exec", { command }, { cwd }), 50);
const theirs = await microseconds((command) => checkCommand({ command, cwd }), 1);
console.table({
  "µs a command": {
    FogClaw: +ours.toFixed(1),
    "cc-safety-net": +theirs.toFixed(0),
    ratio: +(theirs / ours).toFixed(0),
  },
});
