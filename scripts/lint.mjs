import fs from "node:fs";
import { declarations, FILE as DECLARATIONS } from "./declarations.mjs";
import { fail, run, runTool } from "./run.mjs";

run("cargo", ["fmt", "--check"]);
run("cargo", ["fmt", "--check", "--manifest-path", "fuzz/Cargo.toml"]);
run("cargo", ["clippy", "--locked", "--all-targets", "--", "-D", "warnings"]);
runTool("prettier", ["--check", "**/*.{ts,mjs}"]);
runTool("oxlint", ["--deny-warnings"]);
runTool("tsc", ["--noEmit"]);
const declared = await declarations();
if (declared && declared !== fs.readFileSync(DECLARATIONS, "utf8"))
  fail("ts-shim/native.d.ts is out of date. Run `npm run build:debug`.");
