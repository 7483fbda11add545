// Writes ts-shim/native.d.ts from what the compiler has left of the bindings' types.
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./run.mjs";

/** @typedef {{ kind: string, name: string, js_doc: string, def: string }} Item */

export const FILE = path.join(ROOT, "ts-shim/native.d.ts");
const ITEMS = path.join(ROOT, ".cargo/types/fogclaw");
const HEAD = `// Generated from src/ by the build. Do not edit.

/** A text that crosses unit for unit, lone surrogates too. */
export type Utf16 = string;
/** JSON text. */
export type Json = string;
`;

/** @type {Record<string, (item: Item) => string>} */
const DECLARE = {
  interface: ({ name, def }) => `export interface ${name} {\n${def}\n}`,
  impl: ({ name, def }) => `export class ${name} {\n${def}\n}`,
  type: ({ name, def }) => `export type ${name} =\n${def}`,
  string_enum: ({ name, def }) => `export type ${name} = ${def.match(/(?<= = )'.*'/g).join(" | ")}`,
  fn: ({ def }) => `export ${def}`,
  const: ({ def }) => def,
};

/** @returns {Promise<string | undefined>} Nothing if the addon was built in another checkout. */
export async function declarations() {
  if (!fs.existsSync(ITEMS)) return undefined;
  // The library and its tests can be compiled at once, and each writes every item.
  const lines = new Set(fs.readFileSync(ITEMS, "utf8").trim().split("\n"));
  const items = [...lines].map((line) => JSON.parse(line)).filter(({ kind }) => kind !== "struct");
  const declared = items
    .toSorted((one, other) => (one.name < other.name ? -1 : 1))
    .map((item) => item.js_doc + DECLARE[item.kind](item));
  const { format } = await import("prettier");
  return format([HEAD, ...declared].join("\n\n"), { parser: "typescript", printWidth: 120 });
}
