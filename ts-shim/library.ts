// The package's public functions. index.d.ts documents them.
import type {
  CallToReview,
  Entity,
  FogClawConfig,
  RedactResult,
  RedactStrategy,
  Review,
  Reviewer,
  Risk,
  RiskLevel,
  Route,
  RouterSettings,
  ScanResult,
} from "../index.js";
import { addon, json, type Detector } from "./addon.js";
import { detectorFor } from "./detectors.js";

const labels: string[] = [];

function unpack(text: string, packed: Float64Array | null | undefined): Entity[] {
  const entities: Entity[] = [];
  if (!packed) return entities;
  for (let at = 0; at < packed.length; at += 5) {
    // As small integers, which need no memory of their own.
    const start = packed[at]! | 0;
    const end = packed[at + 1]! | 0;
    const label = (labels[packed[at + 2]!] ??= addon.labelName(packed[at + 2]!)!);
    const source = packed[at + 4] ? "gliner" : "regex";
    entities.push({ text: text.slice(start, end), label, start, end, confidence: packed[at + 3]!, source });
  }
  return entities;
}

function checked(text: string): string {
  if (typeof text !== "string") throw new TypeError(`FogClaw needs a string as text, and got ${typeof text}`);
  return text;
}

function deepFreeze<T extends object>(value: T): T {
  for (const member of Object.values(value)) if (typeof member === "object" && member) deepFreeze(member);
  return Object.freeze(value);
}

export function loadConfig(overrides: Partial<FogClawConfig>): FogClawConfig {
  return JSON.parse(addon.loadConfig(json(overrides)));
}

export const DEFAULT_CONFIG: FogClawConfig = deepFreeze(loadConfig({}));

export function scan(text: string, config?: Partial<FogClawConfig>): ScanResult {
  return { text, entities: unpack(text, detectorFor(config).scan(checked(text))) };
}

function pack(entities: Entity[]): [spans: Float64Array, labels: string[]] {
  if (!Array.isArray(entities)) throw new TypeError(`FogClaw needs a list as entities, and got ${typeof entities}`);
  const indices = new Map<string, number>();
  const spans = new Float64Array(entities.length * 3);
  entities.forEach(({ start, end, label }, at) => {
    if (!indices.has(label)) indices.set(label, indices.size);
    spans[at * 3] = typeof start === "number" ? start : NaN;
    spans[at * 3 + 1] = typeof end === "number" ? end : NaN;
    spans[at * 3 + 2] = indices.get(label)!;
  });
  return [spans, [...indices.keys()]];
}

export function redact(text: string, entities?: Entity[], strategy: RedactStrategy = "token"): RedactResult {
  const [spans, names = []] = entities ? pack(entities) : [];
  const result = addon.redact(checked(text), spans, names, json(strategy));
  const [hidden, standIns] = [unpack(text, result.entities), result.standIns.split("\n")];
  const mapping: Record<string, string> = {};
  const pieces = hidden.map(({ text: value, start }, at) => {
    if (result.restorable) mapping[standIns[at]!] = value;
    return text.slice(hidden[at - 1]?.end ?? 0, start) + standIns[at]!;
  });
  const redacted = pieces.join("") + text.slice(hidden.at(-1)?.end ?? 0);
  return { redacted_text: redacted, mapping, entities: entities ?? hidden };
}

export function restore(text: string, mapping: Record<string, string>): string {
  const standIns = Object.keys(mapping);
  const lengths = new Uint32Array(standIns.map(({ length }) => length));
  const found = addon.findStandIns(checked(text), standIns.join(""), lengths);
  let [restored, copied] = ["", 0];
  for (let at = 0; at < found.length; at += 3) {
    restored += text.slice(copied, found[at]) + checked(mapping[standIns[found[at + 2]!]!]!);
    copied = found[at + 1]!;
  }
  return restored + text.slice(copied);
}

export function classifyRisk(
  toolName: string,
  params?: object,
  options?: { cwd?: string; declared?: RiskLevel; undo?: boolean },
): Risk {
  return addon.classifyRisk(toolName, json(params), json(options ?? {}));
}

export async function reviewToolCall(call: CallToReview, reviewer?: Reviewer): Promise<Review> {
  return addon.reviewToolCall(json(call), json(reviewer));
}

export function routeModel(text: string, router: RouterSettings & { local: string; cloud: string }): Route {
  return addon.routeModel(checked(text), json(router)) as Route;
}

/** Emits the first warning that it is given, and no other. */
function warningOnce(): (warning: string | null | undefined) => void {
  let hasWarned = false;
  return (warning) => {
    if (warning && !hasWarned) process.emitWarning(warning);
    hasWarned ||= Boolean(warning);
  };
}

export class Router {
  readonly #router: InstanceType<typeof addon.TopicRouter>;
  readonly #warn = warningOnce();
  #loading: Promise<void> | undefined;

  constructor(settings: RouterSettings & { local: string; cloud: string }) {
    this.#router = new addon.TopicRouter(json(settings));
  }

  initialize(): Promise<void> {
    return (this.#loading = this.#router.loadModel().then(this.#warn));
  }

  async route(text: string): Promise<Route> {
    await (this.#loading ?? this.initialize());
    const { route, warning } = await this.#router.route(checked(text));
    this.#warn(warning);
    return route as Route;
  }
}

export class Scanner {
  readonly #detector: Detector;
  readonly #required: boolean;
  readonly #warn = warningOnce();
  #loading: Promise<void> | undefined;
  #loaded = false;

  constructor(config: FogClawConfig) {
    this.#detector = new addon.Detector(json(config));
    this.#required = config?.ner?.required === true;
  }

  get isGlinerAvailable(): boolean {
    return this.#loaded;
  }

  initialize(): Promise<void> {
    return (this.#loading = this.#detector.loadModel().then(({ loaded, warning }) => {
      this.#loaded = loaded;
      this.#warn(warning);
    }));
  }

  async scan(text: string, customLabels: string[] = []): Promise<ScanResult> {
    await (this.#required && !this.#loaded ? this.initialize() : this.#loading);
    if (!this.#loaded) return this.scanRegexOnly(text);
    const { entities, warning } = await this.#detector.scanWithModel(checked(text), customLabels);
    this.#warn(warning);
    return { text, entities: unpack(text, entities) };
  }

  scanRegexOnly(text: string): ScanResult {
    return { text, entities: unpack(text, this.#detector.scan(checked(text))) };
  }
}
