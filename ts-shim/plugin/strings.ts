// Takes the strings out of a structure for the addon, and puts its answers back.
import { MAX_DEPTH, TOO_DEEP, type Change, type Field } from "../addon.js";

export type Visit = (text: string, path: string) => string;

/**
 * A copy with each string visited, keys too. Members whose key `skips` names are kept as they are. What lies too deep
 * is left out: a refused call stays in the history, where an error would fail every later turn.
 */
export function mapStrings<T>(whole: T, visit: Visit, skips?: RegExp): T {
  const map = (value: unknown, path: string, depth: number): unknown => {
    if (typeof value === "string") return visit(value, path);
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
    if (depth >= MAX_DEPTH) return TOO_DEEP;
    if (Array.isArray(value)) return value.map((item) => map(item, path, depth + 1));
    const members = Object.entries(value).map(([key, member]) =>
      skips?.test(key) ? [key, member] : [visit(key, ""), map(member, path ? `${path}.${key}` : key, depth + 1)],
    );
    return Object.fromEntries(members);
  };
  return map(whole, "", 0) as T;
}

export interface Gathered<T, Note> {
  texts: string[];
  notes: Note[];
  rebuild(changes: Change[]): T;
}

/** `walk` is run once to collect the texts, and again by `rebuild`. */
export function gather<T, Note = string>(walk: (visit: (text: string, note: Note) => string) => T): Gathered<T, Note> {
  const texts: string[] = [];
  const notes: Note[] = [];
  walk((text, note) => {
    texts.push(text);
    notes.push(note);
    return text;
  });
  const rebuild = (changes: Change[]): T => {
    const changed = new Map(changes.map(({ index, text }) => [index, text]));
    let at = 0;
    return walk((text) => changed.get(at++) ?? text);
  };
  return { texts, notes, rebuild };
}

/** The keys and strings of a call's parameters. */
export function fieldsOf<T>(params: T): { fields: Field[]; rebuild(changes: Change[]): T } {
  const { notes, rebuild } = gather<T, Field>((visit) =>
    mapStrings(params, (text, path) => visit(text, { path, text })),
  );
  return { fields: notes, rebuild };
}
