// What saving for undo adds to a call, in a workspace of 50,000 files.
import fs from "node:fs";
import path from "node:path";
import { folderWith, Session } from "../__test__/fixtures.mjs";

const [FOLDERS, FILES, CALLS] = [500, 100, 21];
const cwd = folderWith();
for (let folder = 0; folder < FOLDERS; folder++) {
  fs.mkdirSync(path.join(cwd, `src/${folder}`), { recursive: true });
  for (let file = 0; file < FILES; file++) {
    fs.writeFileSync(
      path.join(cwd, `src/${folder}/${file}.js`),
      `export const at = [${folder}, ${file}];\n`.repeat(60),
    );
  }
}
fs.writeFileSync(path.join(cwd, "build.py"), "print(1)\n");

/** @param {boolean} enabled @param {string} command @returns {Promise<number[]>} The time before each call, and after it. */
async function times(enabled, command) {
  const session = Object.assign(new Session({ undo: { enabled } }), { cwd });
  const [before, after] = [[], []];
  for (let n = 0; n < CALLS; n++) {
    await session.prompt("Go on");
    const [callId, params, started] = [`call ${n}`, { command }, performance.now()];
    await session.call("exec", params, { callId });
    before.push(performance.now() - started);
    fs.appendFileSync(path.join(cwd, "src/0/0.js"), "// more\n");
    const ran = performance.now();
    await session.engine.filterResult({
      session: session.names,
      callId,
      tool: "exec",
      arguments: "{}",
      content: [],
      details: [],
    });
    after.push(performance.now() - ran);
  }
  if (enabled && !(await session.say("undo")).includes("Brought back")) throw new Error("nothing was saved");
  const median = (all) => all.toSorted((a, b) => a - b)[CALLS >> 1];
  return [before[0], median(before), median(after)];
}

const table = {};
for (const command of ["python3 build.py", "sed -i s/a/b/ src/0/0.js"]) {
  const [on, off] = [await times(true, command), await times(false, command)];
  const [first, before, after] = on.map((ms, at) => Number((ms - off[at]).toFixed(1)));
  table[command] = { "the first time, ms": first, "before a call": before, "after it": after };
}
console.table(table);
