// What the other scripts share: running a program, and having the development tools installed.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const CACHE = path.join(ROOT, ".cache");

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/** @param {string} program @returns {boolean} */
export function isInstalled(program) {
  return spawnSync(program, ["--version"], { stdio: "ignore" }).status === 0;
}

/**
 * Runs a program from the project's root, and ends this process if it fails.
 * @param {string} program @param {string[]} args @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  // npm and npx are batch files on Windows.
  const shell = process.platform === "win32" && /^np[mx]$/.test(program);
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", shell, ...options });
  if (error) fail(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs the devDependencies, unless they are there. */
export function installTools() {
  if (!fs.existsSync(path.join(ROOT, "node_modules/.bin/tsc"))) run("npm", ["ci", "--include=dev", "--ignore-scripts"]);
}

/** Runs one of the devDependencies. @param {string} tool @param {string[]} args */
export function runTool(tool, args) {
  installTools();
  run("npx", ["--no", "--", tool, ...args]);
}

/** @param {string} folder @returns {string[]} The test files directly in it. */
export function testsIn(folder) {
  const names = fs.readdirSync(path.join(ROOT, folder)).filter((name) => name.endsWith(".test.mjs"));
  return names.map((name) => path.join(folder, name));
}
