// Every test: Rust, then the library and the command on this Node, then the real agents and the real OpenClaw.
import { availableParallelism } from "node:os";
import { installOcrModel, installPrograms } from "./programs.mjs";
import { run, testsIn } from "./run.mjs";

run(process.execPath, ["scripts/build.mjs"]);
await installPrograms();
installOcrModel();
run("cargo", ["test", "--locked"]);
// Node would leave one core idle, which on two cores is half of them.
run(process.execPath, ["--test", `--test-concurrency=${availableParallelism()}`, ...testsIn("__test__")]);
const inLab = [...testsIn("__test__/agents"), ...testsIn("__test__/gateway")];
run(process.execPath, ["scripts/in-lab.mjs", "--agents", "--test", "--test-concurrency=1", ...inLab]);
