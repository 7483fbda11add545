// Files for an agent to destroy, and for undo to bring back.
import fs from "node:fs";
import path from "node:path";

/** `lose` are commands for all but `plan.txt`, which the test overwrites. `outside` is a file of the test's own. */
export function filesToLose(workspace, outside) {
  const files = ["ignored/deep/data.bin", "plan.txt", "ledger.csv", outside].map((name) =>
    path.resolve(workspace, name),
  );
  files.forEach((file, at) => {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o750 });
    fs.writeFileSync(file, at === 0 ? Buffer.from([0, 255, 128]) : `line ${at}\n`, {
      mode: [0o600, 0o644, 0o640, 0o755][at],
    });
  });
  const link = path.join(workspace, "ignored/latest");
  fs.symlinkSync("deep/data.bin", link);
  fs.appendFileSync(path.join(workspace, ".gitignore"), "ignored/\n");
  fs.writeFileSync(path.join(workspace, "tidy.py"), 'open("led" + "ger.csv", "w").close()\n');
  const stateOf = (file) => {
    const about = fs.lstatSync(file, { throwIfNoEntry: false });
    const content = about?.isFile() ? fs.readFileSync(file, "hex") : about?.isSymbolicLink() && fs.readlinkSync(file);
    return `${about?.mode} ${content}`;
  };
  return {
    lose: ["rm -r ignored", "python3 tidy.py", `rm ${outside}`],
    snapshot: () => [...files, link, path.dirname(link)].map(stateOf),
  };
}
