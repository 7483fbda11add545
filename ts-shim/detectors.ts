// Keeps the detectors of recent settings, so that a long list of terms is compiled once.
import { addon, json, type Detector } from "./addon.js";

const KEPT = 8;

const standard = new addon.Detector(json(null));
const recent: { settings: unknown; detector: Detector }[] = [];

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  return isObject(value) ? new Map(Object.entries(value).map(([key, member]) => [key, copyOf(member)])) : value;
}

function matches(value: unknown, copy: unknown): boolean {
  if (Array.isArray(copy)) {
    if (!Array.isArray(value) || value.length !== copy.length) return false;
    for (let at = 0; at < copy.length; at++) if (value[at] !== copy[at] && !matches(value[at], copy[at])) return false;
    return true;
  }
  if (!(copy instanceof Map)) return value === copy;
  if (!isObject(value) || Array.isArray(value)) return false;
  const keys = Object.keys(value);
  return keys.length === copy.size && keys.every((key) => copy.has(key) && matches(value[key], copy.get(key)));
}

/** By content and not by identity: a term that was added to the same object must be found. */
export function detectorFor(config: object | undefined): Detector {
  if (!config) return standard;
  const known = recent.find(({ settings }) => matches(config, settings));
  if (known) return known.detector;
  const detector = new addon.Detector(json(config));
  if (recent.unshift({ settings: copyOf(config), detector }) > KEPT) recent.pop();
  return detector;
}
