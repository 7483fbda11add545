// `npm run bench [name…]`: the benchmarks in benches/, on a release build.
import { run } from "./run.mjs";

const ALL = ["detection", "scaling", "commands", "turn", "proxy", "undo", "documents", "restoring"];
const asked = process.argv.slice(2);

run(process.execPath, ["scripts/build.mjs", "--release"]);
for (const name of asked.length > 0 ? asked : ALL) {
  console.log(`\n${name}`);
  run(process.execPath, [`benches/${name}.mjs`]);
}
