// Does it cost ten times as much to put ten times as many values into a call?
import { Session } from "../__test__/fixtures.mjs";
import { cpuTime } from "./measure.mjs";

/** @type {Record<string, (lines: string[]) => [string, object]>} */
const CALLS = {
  write: (lines) => ["write", { path: "list.txt", content: lines.join("\n") }],
  arguments: (lines) => ["exec", { command: `echo ${lines.map((line) => `'${line}'`).join(" ")} > list.txt` }],
  commands: (lines) => ["exec", { command: lines.map((line) => `echo "${line}" >> list.txt`).join("\n") }],
  "here-document": (lines) => ["exec", { command: `cat > list.txt <<EOF\n${lines.join("\n")}\nEOF` }],
  patch: (lines) => [
    "apply_patch",
    { input: `*** Begin Patch\n*** Add File: list.txt\n+${lines.join("\n+")}\n*** End Patch` },
  ],
};

/** @type {Record<string, Record<string, number>>} */
const rows = {};
for (const count of [1000, 10_000]) {
  const session = new Session();
  const addresses = Array.from({ length: count }, (_, n) => `${n.toString(36)}@example.org`);
  const lines = (await session.result(addresses.join("\n"))).split("\n");
  for (const [name, call] of Object.entries(CALLS)) {
    const restore = async () => {
      const ruling = JSON.stringify(await session.call(...call(lines)));
      if (!ruling.includes(addresses[count - 1])) throw new Error(`${name} was not restored: ${ruling.slice(0, 200)}`);
    };
    (rows[name] ??= {})[`${count} values (ms)`] = Math.round(await cpuTime(restore, 1));
  }
}
console.table(rows);
