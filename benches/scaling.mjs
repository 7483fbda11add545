// Does ten times the text cost ten times the CPU, whatever the text? These are the worst that we could build.
// With arguments, only the texts whose names hold one of them run.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { redact, scan } from "../dist/index.js";
import { cpuTime } from "./measure.mjs";

const MB = 2 ** 20;

let seed = 1;
/** @param {number} limit @returns {number} The same series on every run. */
const below = (limit) => ((seed = (Math.imul(seed, 1_103_515_245) + 12_345) >>> 0) >>> 8) % limit;
/** @param {string | string[]} choices @param {number} [count] @returns {string} */
const draw = (choices, count = 1) => Array.from({ length: count }, () => choices[below(choices.length)]).join("");
const DIGITS = "0123456789";
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** @type {Record<string, (n: number) => string>} The nth piece of each text. */
const PIECES = {
  prose: () => "The meeting moved to Tuesday, so bring the draft along. ",
  "email addresses": (n) => `${n.toString(36)}@a.io `,
  "phone numbers": () => `+${draw(["44", "49", "33", "91", "1"])}${draw(DIGITS, 10)} `,
  "national numbers": () => `tel ${draw(DIGITS, 4)} ${draw(DIGITS, 6)}\n`,
  "announced ids": () => `passport account tax id ssn card ${draw(DIGITS, 11)}\n`,
  "digits and spaces": () => `${draw(DIGITS, 1 + below(4))} `,
  "digits and hyphens": () => `${draw(DIGITS, 1 + below(2))}-`,
  "digits, capitals and signs": () => draw(`${DIGITS}${DIGITS}ABCDEFGHIJKLMNOPQRSTUVWXYZ   --..//::`, 16),
  "house numbers": () => `${draw(DIGITS)} A${draw(LETTERS, below(3))} `,
  "a table with long names": (n) => `${(n ? "1234," : "social security or card phone no,").repeat(40)}\n`,
  escapes: () => draw(["%40", "&#64;", "\\u0040", "\u200b", "1", "a.b", " "]),
  "escapes in a table": (n) => (n ? `%31${draw(DIGITS, 3)},%32 ${draw(DIGITS, 2)}\n` : "phone,account number\n"),
  "secret names": () => draw(["password=", "token:", "key=", "secret ", "Bearer ", "://", '"', "a1"]),
  "passwords in strings": () =>
    draw(['"a":"', "\\\\", '\\"', " password=", "'", ";Pwd={", "curl -u ", "://a:b@", "Q1("]),
  "tables that never close": () => draw(["password,2024\n", 'x","\n', "a,b\n"]),
  "aligned columns": (n) =>
    n % 50 ? `Ann Lee   ${draw(DIGITS, 9)}   ${draw(DIGITS, 10)}\n` : "\nname      ssn         phone\n",
  "HTML rows": (n) => (n ? `<tr><td>${draw(DIGITS, 10)}<td>${draw(DIGITS, 4)}` : "<tr><th>phone<th>zip"),
  "JSON rows": (n) => (n ? `["${draw(DIGITS, 10)}","x"],` : '[["phone","note"],'),
  "names in mail": () => `Hi ${draw(["Tom", "Ann", "Will"])} A${draw(LETTERS.slice(0, 26), 5)}, let me know. `,
  streets: () => `${draw(DIGITS, 3)} A${draw(LETTERS.slice(0, 26), 5)} ${draw(["Road", "Hill", "Rue"])}, `,
  "encoded text": () => `${Buffer.from(`${draw(LETTERS, 8)}@a.io is it`).toString("base64")} `,
  "key headers": () => "-----BEGIN PRIVATE KEY-----",
  "SQL rows": (n) => (n ? "(1234,5678)," : "INSERT INTO t (phone, ssn) VALUES "),
  base64: () => draw(`${LETTERS}${DIGITS}+/`, 64),
  "one character": () => "a".repeat(64),
  "one @": () => "@".repeat(64),
};

/** @param {string} name @param {number} size @returns {string} */
function build(name, size) {
  const pieces = [];
  for (let length = 0; length < size; length += pieces.at(-1).length) pieces.push(PIECES[name](pieces.length));
  return Buffer.from(pieces.join("").slice(0, size)).toString();
}

if (process.argv[2] === "--one") {
  // In a process of its own, so that the peak of memory is this text's.
  const [small, large] = [MB, 10 * MB].map((size) => build(process.argv[3], size));
  /** @param {() => unknown} work */
  const cost = async (work) => Math.round(await cpuTime(work, 1));
  const row = {
    "scan 1 MB (ms)": await cost(() => scan(small)),
    "scan 10 MB (ms)": await cost(() => scan(large)),
    "redact 10 MB (ms)": await cost(() => redact(large)),
    "peak (MB)": Math.round(process.resourceUsage().maxRSS / 1024),
  };
  console.log(JSON.stringify(row));
} else {
  const asked = process.argv.slice(2);
  const names = Object.keys(PIECES).filter((name) => asked.length === 0 || asked.some((word) => name.includes(word)));
  /** @param {string} name */
  const measure = (name) => JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), "--one", name]));
  console.table(Object.fromEntries(names.map((name) => [name, measure(name)])));
}
