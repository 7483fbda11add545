// Builds the addon and the shim into dist/.
import fs from "node:fs";
import path from "node:path";
import { declarations, FILE as DECLARATIONS } from "./declarations.mjs";
import { fail, installTools, isInstalled, ROOT, run, runTool } from "./run.mjs";

// Some versions of npm run `prepare` even with --ignore-scripts.
if (process.argv.includes("--prepare") && process.env.npm_config_ignore_scripts === "true") process.exit(0);
if (!isInstalled("cargo")) fail("FogClaw is built with Rust 1.92 or later. Install it from https://rustup.rs");

const release = process.argv.includes("--release");
run("cargo", ["build", "--locked", ...(release ? ["--release"] : [])]);
installTools();
const declared = await declarations();
if (declared && declared !== fs.readFileSync(DECLARATIONS, "utf8")) fs.writeFileSync(DECLARATIONS, declared);
runTool("tsc", []);
fs.chmodSync(path.join(ROOT, "dist/bin.js"), 0o755);

const { platform } = await import("../dist/platform.js");
const library = { win32: "fogclaw.dll", darwin: "libfogclaw.dylib" }[process.platform] ?? "libfogclaw.so";
const built = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", release ? "release" : "debug", library);
const addon = path.join(ROOT, `dist/fogclaw.${platform()}.node`);
// A process that has the old addon loaded would crash if it were overwritten in place.
fs.copyFileSync(built, `${addon}.new`);
fs.renameSync(`${addon}.new`, addon);
