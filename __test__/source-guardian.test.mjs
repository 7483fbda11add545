// The tests under patches/, in a stand-in checkout into which the real patches and the addon in dist/ were installed.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { folderWith, ROOT } from "./fixtures.mjs";

test("the guardian passes its own tests in a checkout that it was installed into", (t) => {
  const cwd = folderWith({
    "package.json": JSON.stringify({ name: "openclaw", version: "2026.2.23", type: "module" }),
  });
  fs.cpSync(path.join(ROOT, "__test__/checkout"), cwd, { recursive: true });
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(cwd, "node_modules"), "junction");
  function succeeds(program, ...args) {
    const env = { ...process.env, HOME: folderWith(), NO_COLOR: "1" };
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }
  succeeds(path.join(ROOT, "install.sh"), cwd);
  const report = succeeds(process.execPath, "node_modules/vitest/vitest.mjs", "run");

  const written = fs.readdirSync(path.join(ROOT, "patches/security")).filter((name) => name.endsWith(".test.ts"));
  for (const name of written) assert.ok(report.includes(`src/security/${name}`), name);
  t.diagnostic(report.match(/Tests .*/)[0]);
});
