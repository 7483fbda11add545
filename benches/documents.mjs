// Do time and memory grow in proportion to a document, and how long does a screenshot take?
// Each file is read by `fogclaw redact --text` in a process of its own. It needs Python and Chromium.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { folderWith, ROOT, Session, withOcr } from "../__test__/fixtures.mjs";
import { installOcrModel, installPrograms } from "../scripts/programs.mjs";
import { pythonPeer } from "./measure.mjs";

await installPrograms();
installOcrModel();
const cwd = folderWith({ "fogclaw.config.json": JSON.stringify(withOcr()), "empty.txt": "" });
/** @param {number} n @returns {string} */
const line = (n) =>
  `<p>Tenant ${n} is at tenant${n}@example.org, with SSN 536-22-${1000 + (n % 9000)}, and moves in soon.</p>`;
/** @param {number} count @returns {string} */
const lines = (count) => Array.from({ length: count }, (_, n) => line(n)).join("");

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
for (const pages of [10, 100, 1000]) {
  await page.setContent(lines(pages * 31));
  await page.pdf({ path: path.join(cwd, `${pages}-pages.pdf`) });
}
await page.setContent(lines(24));
const screenshot = await page.screenshot({ path: path.join(cwd, "screenshot.png") });
await browser.close();

const WORKBOOK = `import sys, xlsxwriter
with xlsxwriter.Workbook(sys.argv[1] + "-rows.xlsx") as book:
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, ["Email", "SSN", "Rent"])
    for n in range(int(sys.argv[1])): sheet.write_row(n + 1, 0, [f"tenant{n}@example.org", 536220001 + n, n % 900])`;
const python = path.join(pythonPeer("xlsxwriter", ["XlsxWriter==3.2.9"]), "python");
for (const rows of ["10000", "100000"]) execFileSync(python, ["-c", WORKBOOK, rows], { cwd });

const PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
/** @param {string} file */
function measure(file) {
  const runs = [1, 2, 3].map(() => {
    const [words, start] = [
      ["--import", PEAK, path.join(ROOT, "dist/bin.js"), "redact", "--text", file],
      performance.now(),
    ];
    const { status, stderr } = spawnSync(process.execPath, words, {
      cwd,
      stdio: ["ignore", "ignore", "pipe"],
      encoding: "utf8",
    });
    if (status !== 0) throw new Error(stderr);
    return {
      file,
      "wall time (ms)": Math.round(performance.now() - start),
      "peak (MB)": Math.round(Number(stderr) / 1024),
    };
  });
  return runs.toSorted((one, other) => one["wall time (ms)"] - other["wall time (ms)"])[1];
}
console.table(
  fs
    .readdirSync(cwd)
    .filter((file) => !file.endsWith(".json"))
    .map(measure),
);

const session = new Session(withOcr());
const request = {
  session: session.names,
  model: "cloud/big",
  segments: [],
  attachments: [{ data: screenshot.toString("base64") }],
};
for (const turn of ["with the models' loading", "on the next turn"]) {
  const start = performance.now();
  await session.engine.prepareRequest(request, session.models);
  console.log(`Painting the screenshot, ${turn}: ${Math.round(performance.now() - start)} ms`);
}
