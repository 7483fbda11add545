// The report, in Chromium. With SCREENSHOTS=FOLDER, pictures of it are kept there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { busyState, fogclaw, folderWith, MARKUP } from "./fixtures.mjs";

let browser;
before(async () => {
  const find = "command -v chromium || command -v chromium-browser || echo install-chromium-or-set-CHROMIUM";
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});
after(() => browser.close());

async function open(state, options = {}) {
  const file = path.join(folderWith(), "report.html");
  assert.equal(fogclaw(["report", "--state", state, "--output", file]).status, 0);
  const page = await browser.newPage({ offline: true, ...options });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, requests, html: fs.readFileSync(file, "utf8") };
}

test("it counts what was hidden, blocked and kept local, with no value and no request", async () => {
  const { page, requests, html } = await open(await busyState());
  assert.deepEqual(await page.locator("h2").allInnerTexts(), [
    "Values hidden: 4",
    "Prompts and tool calls blocked: 2",
    "Model calls kept local: 1",
    "Destinations: 2",
    "Decisions by the guardian: 3",
  ]);
  assert.deepEqual(await page.locator(".hidden tr").allTextContents(), ["EMAIL3", "CREDIT_CARD1"]);
  assert.equal((await page.locator(".columns .bar:visible").count()) >= 3, true);
  assert.match(await page.locator("#verify").innerText(), /are intact/);
  assert.doesNotMatch(html, /example\.org|4242|219-09|4155550142|diagnos/);
  assert.equal(requests.length, 1);
});

test("text from a tool call stays text", async () => {
  const { page } = await open(await busyState());
  assert.ok((await page.locator(".calls code").first().innerText()).includes(MARKUP));
  assert.equal(await page.locator("script, img").count(), 0);
});

test("it says when a trail was tampered with, and when there is nothing yet", async () => {
  const state = await busyState();
  fs.writeFileSync(path.join(state, "fogclaw/routing.jsonl"), "");
  assert.match(await (await open(state)).page.locator("#verify").innerText(), /not intact[^]*routing\.jsonl.*cut off/);
  assert.match(await (await open(folderWith())).page.locator("body").innerText(), /no records/);
});

test("it fits light, dark and narrow windows", async () => {
  const [state, backgrounds] = [await busyState(), new Set()];
  for (const [colorScheme, width] of [
    ["light", 1200],
    ["dark", 1200],
    ["light", 340],
  ]) {
    const { page } = await open(state, { colorScheme, viewport: { width, height: 800 } });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"));
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: path.join(folder, `${colorScheme}-${width}.png`), fullPage: true });
  }
  assert.equal(backgrounds.size, 2);
});
