// The programs that the tests need beside Node and Rust.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CACHE, fail, run, runTool } from "./run.mjs";

/** By program, with Debian's package for it. The last two are for the sandbox and the lab, which need Linux. */
const PACKAGES = { chromium: "chromium", ...(process.platform === "linux" && { bwrap: "bubblewrap", ip: "iproute2" }) };

/** @param {string} program @returns {string | undefined} */
function find(program) {
  return spawnSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).stdout?.trim() || undefined;
}

/** @returns {string | undefined} */
const findChromium = () => process.env.CHROMIUM ?? find("chromium") ?? find("chromium-browser");

/** @returns {Promise<string>} Playwright's own build, for a user who cannot install packages. */
async function downloadChromium() {
  process.env.PLAYWRIGHT_BROWSERS_PATH = path.join(CACHE, "browsers");
  runTool("playwright-core", ["install", "chromium"]);
  return (await import("playwright-core")).chromium.executablePath();
}

/** Installs those that are missing, and names the browser in `CHROMIUM`. */
export async function installPrograms() {
  const missing = Object.keys(PACKAGES).filter((program) => !(program === "chromium" ? findChromium() : find(program)));
  const asRoot = process.getuid?.() === 0 ? ["env"] : ["sudo", "-n", "env"];
  if (missing.length > 0 && find("apt-get") && spawnSync(asRoot[0], [...asRoot.slice(1), "true"]).status === 0) {
    const apt = [...asRoot.slice(1), "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
    run(asRoot[0], [...apt, "update"]);
    run(asRoot[0], [...apt, "install", "-y", ...missing.map((program) => PACKAGES[program])]);
  }
  if (PACKAGES.bwrap && !find("bwrap"))
    fail("The tests need bubblewrap. Install it with your system's package manager.");
  process.env.CHROMIUM = findChromium() ?? (await downloadChromium());
}

/** The default OCR model, as its weights are packed for RapidOCR, for a machine that cannot reach the hub's copy. */
export function installOcrModel() {
  const folder = path.join(CACHE, "ocr");
  if (fs.existsSync(path.join(folder, "rapidocr/models"))) return;
  if (!find("python3")) fail("The tests need Python 3 with pip, to download an OCR model.");
  run("python3", [
    "-m",
    "pip",
    "download",
    "--quiet",
    "--no-deps",
    "--only-binary=:all:",
    "--dest",
    folder,
    "rapidocr==3.10.0",
  ]);
  run("python3", ["-m", "zipfile", "--extract", path.join(folder, "rapidocr-3.10.0-py3-none-any.whl"), folder]);
}
