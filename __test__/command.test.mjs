import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { redact } from "../dist/index.js";
import { fogclaw, fogclawInBackground, folderWith, ROOT } from "./fixtures.mjs";

const TEXT = "\uFEFFon 2020-01-15\r\nmail ann@example.org\r\n";
// As in src/cli/chunks.rs.
const CHUNK = 2 << 20;

test("scan names the place but not the value, and exits with 1", () => {
  const { status, stdout } = fogclaw(["scan", "a.txt"], { cwd: folderWith({ "a.txt": TEXT }) });
  assert.deepEqual([status, stdout], [1, "a.txt:2:6: EMAIL\n"]);
});

test("scan exits with 0 when only dates are found, which --json still lists", () => {
  const { status, stdout } = fogclaw(["scan", "--json"], { input: "on 2020-01-15" });
  assert.equal(status, 0);
  assert.deepEqual(
    JSON.parse(stdout).entities.map(({ label, action }) => [label, action]),
    [["DATE", "allow"]],
  );
});

const utf16 = (text) => Buffer.from(text, "utf16le");
const SAVED_AS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE": (text) => utf16(`\uFEFF${text}`),
  "UTF-16BE": (text) => utf16(`\uFEFF${text}`).swap16(),
};

test("findings are the same in each encoding and with each line end, and redact keeps the rest", () => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const text = ["ann@example.org", "", "é 😀 bob@example.org", ""].join(end);
    for (const [name, save] of Object.entries(SAVED_AS)) {
      const { entities } = JSON.parse(fogclaw(["scan", "--json"], { input: save(text) }).stdout);
      const found = entities.map((each) => `${each.line}:${each.column} ${text.slice(each.start, each.end)}`);
      assert.deepEqual(found, ["1:1 ann@example.org", "3:6 bob@example.org"], name);
      const { stdout } = fogclaw(["redact"], { input: save(text), encoding: "buffer" });
      assert.deepEqual(stdout, save(redact(text).redacted_text), name);
    }
  }
});

test("a file that cannot be read is named with the cause, and the others are still scanned", () => {
  const cwd = folderWith({
    "cut-off.txt": Buffer.from("é, café").subarray(0, -1),
    "cut-off-16.txt": utf16("\uFEFFab").subarray(0, -1),
    "no-mark.txt": utf16("ann@example.org"),
    "book.xlsx": Buffer.from("504b03041400060008000000210062ee9d68", "hex"),
    "late.txt": `${" ".repeat(2 * CHUNK)}\0`,
    "locked.txt": "",
    "good.txt": "ann@example.org",
  });
  fs.chmodSync(path.join(cwd, "locked.txt"), 0);
  const causes = {
    "missing.txt": /No such file/,
    "cut-off.txt": /not UTF-8/,
    "cut-off-16.txt": /not UTF-16/,
    "no-mark.txt": /UTF-16 without/,
    "book.xlsx": /damaged|binary/,
    "late.txt": /NUL/,
    ...(process.getuid?.() ? { "locked.txt": /Permission denied/ } : {}),
  };
  const { status, stdout } = fogclaw(["scan", "--json", ...Object.keys(causes), "good.txt"], { cwd });
  const { entities, errors } = JSON.parse(stdout);
  assert.deepEqual([status, entities.map(({ file }) => file)], [2, ["good.txt"]]);
  for (const [index, [file, cause]] of Object.entries(causes).entries()) {
    assert.equal(errors[index].file, file);
    assert.match(errors[index].error, cause);
    const redacted = fogclaw(["redact", file], { cwd });
    assert.deepEqual([redacted.status, redacted.stdout], [2, ""]);
    assert.ok(redacted.stderr.includes(file) && cause.test(redacted.stderr), redacted.stderr);
  }
});

test("a file goes back in the encoding that it came in, also if only its values showed which that is", () => {
  const table = "name;ssn\r\nJosé Núñez;536228170\r\n";
  for (const [input, ...flags] of [
    [Buffer.from(table, "latin1")],
    [Buffer.from(`${table}\r\n\x80 caf\xe9`, "latin1")],
    [utf16(`\uFEFF${table}`)],
    [utf16(table), "--encoding", "utf-16le"],
    [Buffer.from("93648e718381815b20616e6e406578616d706c652e6f7267", "hex"), "--encoding", "shift_jis"],
  ]) {
    const options = { cwd: folderWith(), encoding: "buffer" };
    const redacted = fogclaw(["redact", "--mapping", "m.json", ...flags], { ...options, input }).stdout;
    assert.match(redacted.toString().replaceAll("\0", ""), /\[PERSON_1];\[SSN_1]|\[EMAIL_1]/);
    assert.deepEqual(
      fogclaw(["restore", "--mapping", "m.json", ...flags], { ...options, input: redacted }).stdout,
      input,
    );
  }
});

test("a mapping file of format 2 restores a text, with its encoding and its look-alike", () => {
  const cwd = folderWith({ "m.json": fs.readFileSync(path.join(ROOT, "__test__/samples/format-2/mapping.json")) });
  const input = Buffer.from("name;ssn;note\r\n[PERSON_1];[SSN_2];[SSN_1]\r\n");
  const { stdout } = fogclaw(["restore", "--mapping", "m.json"], { cwd, input, encoding: "buffer" });
  assert.equal(stdout.toString("latin1"), "name;ssn;note\r\nJosé Núñez;536228170;[SSN_1]\r\n");
});

test("a folder is walked as ripgrep walks it, but for what an agent would find, and ends with a table", () => {
  const [cwd, mail] = [
    folderWith({ ".git/config": "bo@example.org", ".gitignore": ".env\nbuild\n" }),
    "ann@example.org",
  ];
  const files = {
    ".env": "DB_PASSWORD=wrenTide42",
    "build/a.txt": mail,
    "docs/a\x1b.md": `${mail} ${mail}`,
    "b.md": "",
  };
  fs.cpSync(folderWith(files), cwd, { recursive: true });
  const { status, stdout } = fogclaw(["scan", "."], { cwd });
  const rows = stdout.split("\n\n")[1].trim().split("\n");
  assert.deepEqual(
    [status, ...rows.map((row) => row.replace(/ +/g, " "))],
    [1, "FILE LABEL VALUES", "./.env SECRET 1", "./docs/a?.md EMAIL 2", "(all) EMAIL 2", "(all) SECRET 1"],
  );
  assert.deepEqual(
    JSON.parse(fogclaw(["scan", "--no-ignore", "--json", "."], { cwd }).stdout).counts["./build/a.txt"],
    { EMAIL: 1 },
  );
});

test("text that only looks like a placeholder stays text, whichever text of a shared mapping file comes first", () => {
  const cwd = folderWith();
  const texts = ["ann@example.org, see [EMAIL_2]", "[EMAIL_1] is not bob@example.org"];
  const redacted = texts.map((input) => fogclaw(["redact", "--mapping", "m.json"], { cwd, input }).stdout);
  assert.deepEqual(
    redacted.map((input) => fogclaw(["restore", "--mapping", "m.json"], { cwd, input }).stdout),
    texts,
  );
});

test("many files are listed in the order given", () => {
  const names = Array.from({ length: 100 }, (_, n) => `${100 - n}.txt`);
  const cwd = folderWith(Object.fromEntries(names.map((name) => [name, "ann@example.org"])));
  assert.equal(fogclaw(["scan", ...names], { cwd }).stdout, names.map((name) => `${name}:1:1: EMAIL\n`).join(""));
});

/** Checks that the command gives what the library gives for the text as a whole. Returns the entities. */
function assertSameAsWhole(input, threads = 2) {
  const options = { input, env: { ...process.env, RAYON_NUM_THREADS: String(threads) } };
  const whole = redact(input);
  const lineStarts = [0, ...Array.from(input.matchAll(/\r\n?|\n/g), (found) => found.index + found[0].length)];
  let line = 0;
  const expected = whole.entities.map(({ label, start, end }) => {
    while (lineStarts[line] <= start) line++;
    return [label, start, end, line, start - lineStarts[line - 1] + 1];
  });
  const { entities } = JSON.parse(fogclaw(["scan", "--json"], options).stdout);
  assert.deepEqual(
    entities.map((each) => [each.label, each.start, each.end, each.line, each.column]),
    expected,
  );
  const redacted = JSON.parse(fogclaw(["redact", "--all", "--json"], options).stdout);
  assert.ok(redacted.redacted_text === whole.redacted_text);
  assert.deepEqual(redacted.mapping, whole.mapping);
  assert.deepEqual(
    redacted.entities,
    whole.entities.map(({ label, start, end }) => ({ label, start, end })),
  );
  return whole.entities;
}

/** A text in which each `|` marks a border between chunks. */
function acrossBorders(filler, stretches) {
  return stretches.reduce((text, stretch, index) => {
    const [before, after] = stretch.split("|");
    return text.padEnd((index + 1) * CHUNK - before.length, filler) + before + after;
  }, "to ann@example.org ");
}

const keyLines = (count) => "RkFLRW5vdExpdmVGQUtFbm90TGl2ZQFAKE0notLive\n".repeat(count);
const keyBlock = (body) => `\n-----BEGIN PRIVATE KEY-----\n${body}-----END PRIVATE KEY-----\n`;

test("a value, a key, a line end or a character may lie across the border of a chunk", () => {
  const text = acrossBorders(`${" ".repeat(70)}\r\n`, [
    " \r|\nbob@example.org ",
    " \uD83D|\uDE00 ann@example.org ",
    " carol@exam|ple.org ",
    `${keyBlock(`${keyLines(20)}|${keyLines(20)}`)} dan@example.org`,
  ]);
  for (const threads of [1, 3]) assert.equal(assertSameAsWhole(text, threads).length, 6);
});

test("a key that is longer than a chunk is one value", () => {
  const text = acrossBorders("\n", [`${keyBlock(`${keyLines(5)}|${keyLines(CHUNK / 40)}`)}bob@example.org`]);
  assert.equal(assertSameAsWhole(text).length, 3);
});

test("one huge line is read like any other, and a number in it stays JSON", () => {
  const text = acrossBorders(" ", ['{"card":|4111111111111111}', '"bob@|example.org"']);
  assert.equal(assertSameAsWhole(text).length, 3);
});

test("a header says what the cells are in every chunk, also where cells have several lines", () => {
  const note = `"${`${" ".repeat(99)}\r\n`.repeat(15)}"`;
  const rows = Array.from({ length: 3000 }, (_, n) => `${n},${note},${536_210_001 + n}\r\n`);
  const entities = assertSameAsWhole(`Staff list\r\nrow,note,ssn\r\n${rows.join("")}`);
  assert.equal(entities.filter(({ label }) => label === "SSN").length, rows.length);
});

test("an INSERT's columns say what the values are in every chunk", () => {
  const rows = Array.from({ length: 3000 }, (_, n) => `(${n}, '${" ".repeat(800)}', '${536_210_001 + n}')`);
  const entities = assertSameAsWhole(`INSERT INTO staff (row, note, ssn) VALUES\n${rows.join(",\n")};\n`);
  assert.equal(entities.filter(({ label }) => label === "SSN").length, rows.length);
});

test("redact hides a value in every chunk, though only one says what it is", () => {
  const input = acrossBorders("\n", [" Xk29|fjq1 ", "|", "|DB_PASSWORD=Xk29fjq1\n", "|failed for Xk29fjq1"]);
  const { stdout } = fogclaw(["redact"], { input });
  assert.deepEqual(stdout.trim().split(/\s+/).slice(2), [
    "[SECRET_1]",
    "DB_PASSWORD=[SECRET_1]",
    "failed",
    "for",
    "[SECRET_1]",
  ]);
});

test("redact hides a value that its mapping file has from an earlier text", () => {
  const cwd = folderWith({});
  fogclaw(["redact", "--mapping", "m.json"], { cwd, input: "password=Xk29fjq1" });
  assert.equal(fogclaw(["redact", "--mapping", "m.json"], { cwd, input: "got Xk29fjq1" }).stdout, "got [SECRET_1]");
});

test("a placeholder that the input holds far down is not given to a value", () => {
  const input = acrossBorders("\n", ["[EMAIL|_1]", "|[EMAIL_2]"]);
  assert.match(fogclaw(["redact"], { input }).stdout.slice(0, 20), /^to \[EMAIL_3]/);
});

test("input beyond the library's limit is scanned to its end", () => {
  const lines = 65 * 1024;
  const input = `${`${" ".repeat(1023)}\n`.repeat(lines)}ann@example.org`;
  assert.equal(fogclaw(["scan"], { input }).stdout, `-:${lines + 1}:1: EMAIL\n`);
});

test("restore takes input beyond the library's limit, with a placeholder across it", () => {
  const cwd = folderWith({ "m.json": '{"[EMAIL_1]":"ann@example.org"}' });
  const blank = " ".repeat((64 << 20) - 4);
  const { stdout } = fogclaw(["restore", "--mapping", "m.json"], { cwd, input: `${blank}[EMAIL_1].` });
  assert.equal(stdout.slice(blank.length), "ann@example.org.");
});

test("redact and restore give the file back byte for byte, through a private mapping", () => {
  const cwd = folderWith({ "a.txt": TEXT });
  const redacted = fogclaw(["redact", "a.txt", "--mapping", "m.json"], { cwd }).stdout;
  assert.equal(redacted, TEXT.replace("ann@example.org", "[EMAIL_1]"));
  assert.equal(fs.statSync(path.join(cwd, "m.json")).mode & 0o777, 0o600);
  assert.equal(fogclaw(["restore", "--mapping", "m.json"], { cwd, input: redacted }).stdout, TEXT);
});

for (const strategy of ["token", "hash"]) {
  test(`texts redacted with one mapping file can all be restored (${strategy})`, () => {
    const cwd = folderWith({ "m.json": "" });
    const texts = [
      '{"card": 4111111111111111, "to": "ann@example.org"}',
      '{"to": "bob@example.org", "card": 4111111111111111, "cc": "ann@example.org"}',
    ];
    const flags = ["--mapping", "m.json"];
    const redacted = texts.map((input) => fogclaw(["redact", "--strategy", strategy, ...flags], { cwd, input }).stdout);
    const [first, second] = redacted.map((text) => JSON.parse(text));
    assert.match(first.card + first.to, /^\[CREDIT_CARD_\w+\]\[EMAIL_\w+\]$/);
    assert.deepEqual([second.card, second.cc], [first.card, first.to]);
    assert.deepEqual(
      redacted.map((input) => fogclaw(["restore", ...flags], { cwd, input }).stdout),
      texts,
    );
  });
}

test("texts redacted at once with one mapping file each get their own values back", async () => {
  const texts = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, `mail ${name}@example.org\n`]));
  const cwd = folderWith(texts);
  const runs = Object.keys(texts).map((name) => fogclawInBackground(["redact", name, "--mapping", "m.json"], { cwd }));
  const input = (await Promise.all(runs)).map(({ stdout }) => stdout).join("");
  assert.equal(fogclaw(["restore", "--mapping", "m.json"], { cwd, input }).stdout, Object.values(texts).join(""));
});

test("what a redact printed before it was killed can be restored", async () => {
  // More than a pipe holds, so the command cannot have finished.
  const cwd = folderWith({ "a.txt": `ann@example.org\n${"and so on\n".repeat(60_000)}` });
  const child = spawn(process.execPath, [path.join(ROOT, "dist/bin.js"), "redact", "a.txt", "--mapping", "m.json"], {
    cwd,
  });
  await once(child.stdout, "readable");
  child.kill("SIGKILL");
  const input = child.stdout.read(10);
  await once(child, "exit");
  assert.equal(fogclaw(["restore", "--mapping", "m.json"], { cwd, input }).stdout, "ann@example.org\n");
});

test("an output path that names the store is refused, and one that is a link is written through", () => {
  const cwd = folderWith({ "fogclaw/store.sqlite": "" });
  fs.symlinkSync("target", path.join(cwd, "link"));
  for (const command of [
    ["redact", "--mapping"],
    ["report", "--state", ".", "-o"],
  ]) {
    const { status, stderr } = fogclaw([...command, "fogclaw/store.sqlite"], { cwd, input: TEXT });
    assert.deepEqual([status, fs.readFileSync(path.join(cwd, "fogclaw/store.sqlite"), "utf8")], [2, ""]);
    assert.match(stderr, /FogClaw's own files/);
    assert.equal(fogclaw([...command, "link"], { cwd, input: TEXT }).status, 0);
    assert.match(fs.readFileSync(path.join(cwd, "target"), "utf8"), command[0] === "report" ? /<html/ : /EMAIL_1/);
  }
});

test("redact --json prints only its own text's values from a shared mapping file", () => {
  const cwd = folderWith({ "m.json": '{"[EMAIL_1]":"ann@example.org","[EMAIL_2]":"bob@example.org"}' });
  const input = "bob@example.org, cy@example.org";
  const printed = (...flags) =>
    JSON.parse(fogclaw(["redact", "--json", "--mapping", "m.json", ...flags], { cwd, input }).stdout).mapping;
  const own = { "[EMAIL_2]": "bob@example.org", "[EMAIL_3]": "cy@example.org" };
  assert.deepEqual(printed(), own);
  assert.deepEqual(printed("--strategy", "mask"), {});
  assert.deepEqual(JSON.parse(fs.readFileSync(path.join(cwd, "m.json"), "utf8")), {
    "[EMAIL_1]": "ann@example.org",
    ...own,
  });
});

test("redact does not write its mapping over a file of another kind", () => {
  for (const content of [TEXT, '{"name":"ann"}', '{"[EMAIL_1]":1}', "[]"]) {
    const cwd = folderWith({ "other.json": content });
    const { status, stdout, stderr } = fogclaw(["redact", "--mapping", "other.json"], { cwd, input: TEXT });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, /other\.json/);
    assert.equal(fs.readFileSync(path.join(cwd, "other.json"), "utf8"), content);
  }
});

test("restore takes the output of redact --json", () => {
  assert.equal(fogclaw(["restore"], { input: fogclaw(["redact", "--json"], { input: TEXT }).stdout }).stdout, TEXT);
});

test("fogclaw.config.json applies, and a wrong one is named", () => {
  const example = fs.readFileSync(path.join(ROOT, "fogclaw.config.example.json"));
  assert.equal(
    fogclaw(["scan"], { cwd: folderWith({ "fogclaw.config.json": example }), input: "noreply@example.com" }).status,
    0,
  );
  const wrong = fogclaw(["scan"], { cwd: folderWith({ "fogclaw.config.json": '{"alowlist":{}}' }), input: "" });
  assert.equal(wrong.status, 2);
  assert.match(wrong.stderr, /Did you mean `allowlist`/);
});

test("--help shows examples and exit codes", () => {
  assert.match(fogclaw(["--help"]).stdout, /Examples:[^]*Exit codes/);
});
