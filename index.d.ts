/** Offsets are UTF-16, so `text.slice(start, end)` is the entity. */
export type Entity = {
  text: string;
  label: string;
  start: number;
  end: number;
  confidence: number;
  source: "regex" | "gliner";
};

export type ScanResult = { text: string; entities: Entity[] };
export type RedactResult = { redacted_text: string; mapping: Record<string, string>; entities: Entity[] };
export type RedactStrategy = "token" | "mask" | "hash";
export type GuardrailAction = "redact" | "block" | "warn";

export type RiskLevel = "safe" | "mutating" | "destructive";
export type Risk = { level: RiskLevel; reason: string };
export type Review = Risk & { decision: "pass" | "block" | "escalate" };
export type CallToReview = { toolName: string; params: object; userMessages: string[]; cwd?: string };
/** An OpenAI-compatible endpoint. */
export type Reviewer = { baseUrl: string; model: string; apiKey?: string; timeoutMs?: number };

export type Sensitivity = "public" | "internal" | "sensitive" | "critical";
export type Route = {
  route: "local" | "cloud";
  model: string;
  sensitivity: Sensitivity;
  rule: string | null;
  /** The labels that are hidden before a cloud model sees the text. */
  masked: string[];
};

export interface RouterSettings {
  enabled?: boolean;
  local?: string;
  trusted?: string[];
  models?: Partial<Record<Sensitivity, string>>;
  rules?: {
    name: string;
    enabled?: boolean;
    sensitivity?: Sensitivity;
    patterns?: string[];
    labels?: string[];
    paths?: string[];
    /** Messages on the rule's topic, and messages that only look so. */
    examples?: string[];
    nearMisses?: string[];
  }[];
  paths?: string[];
  toolResults?: "default" | "strict";
  /** A hub id, a folder or "none". */
  topicModel?: string;
  required?: boolean;
  trustedTools?: string[];
  sandbox?: Partial<
    Record<Sensitivity, { enabled?: boolean; memoryMb?: number; cpus?: number; timeoutSeconds?: number }>
  >;
  bubblewrap?: string;
}

/** Words and patterns of your own, such as clients or code names. */
export interface TermList {
  label: string;
  /** Matched as whole words, with any whitespace between the words of one term. */
  words?: string[];
  /** Regular expressions without look-around or backreferences. */
  patterns?: string[];
  caseSensitive?: boolean;
}

/** docs/configuration.md explains each setting. */
export interface FogClawConfig {
  enabled: boolean;
  guardrail_mode: GuardrailAction;
  entityActions: Record<string, GuardrailAction | "allow">;
  redactStrategy: RedactStrategy;
  model: string;
  confidence_threshold: number;
  entityConfidenceThresholds: Record<string, number>;
  custom_entities: string[];
  terms?: TermList[];
  allowlist: { values?: string[]; patterns?: string[]; entities?: Record<string, string[]> };
  auditEnabled: boolean;
  redactTranscripts: boolean;
  revealToOwner: boolean;
  restoreAllow: { label?: string; tool?: string; destination?: string }[];
  maxPendingRequests: number;
  retentionDays?: number;
  ner: { required?: boolean; toolResults?: boolean; budgetMs?: number; runtime?: string };
  guardian: { enabled?: boolean; model?: string; timeoutMs?: number; riskLevels?: Record<string, RiskLevel> };
  router: RouterSettings;
  media?: { images?: "redact" | "local" | "ask" | "block" | "allow"; ocrModel?: string };
  undo?: { enabled?: boolean; maxMb?: number; days?: number };
  proxy: { providers: Record<string, { baseUrl: string; apiKeyEnv?: string }> };
}

/**
 * Finds entities with rules and `config.terms` alone, each with confidence 1; sorted, with no overlaps.
 */
export function scan(text: string, config?: Partial<FogClawConfig>): ScanResult;

/** Hides `entities`, or everything that `scan(text)` finds, and the repeats of their values. A mask has no mapping. */
export function redact(text: string, entities?: Entity[], strategy?: RedactStrategy): RedactResult;

export function restore(text: string, mapping: Record<string, string>): string;

/**
 * With `cwd`, what is on disk counts too. `declared` rates a tool that FogClaw does not know. With `cwd` and `undo`,
 * what undo can take back in the workspace is `mutating`.
 */
export function classifyRisk(
  toolName: string,
  params?: object,
  options?: { cwd?: string; declared?: RiskLevel; undo?: boolean },
): Risk;

/**
 * Never rejects over a reviewer fault: that blocks. `userMessages` is oldest first, and a hold in them is honoured.
 * Without a reviewer, a destructive call escalates.
 */
export function reviewToolCall(call: CallToReview, reviewer?: Reviewer): Promise<Review>;

/** Where the router's rules alone would send one message. */
export function routeModel(text: string, router: RouterSettings & { local: string; cloud: string }): Route;

/** The rules, then the topic model. */
export class Router {
  constructor(settings: RouterSettings & { local: string; cloud: string });
  /** Loads the model, and downloads it if need be. If that fails, it warns once, and the rules go on alone. */
  initialize(): Promise<void>;
  route(text: string): Promise<Route>;
}

/** Rules and the NER model. */
export class Scanner {
  constructor(config: FogClawConfig);
  /** Loads the model, and downloads it if need be. If that fails, it warns once, and the rules go on alone. */
  initialize(): Promise<void>;
  scan(text: string, customLabels?: string[]): Promise<ScanResult>;
  scanRegexOnly(text: string): ScanResult;
  readonly isGlinerAvailable: boolean;
}

/** Fills in the defaults. Throws on an unknown key or a wrong value, naming its path. */
export function loadConfig(overrides: Partial<FogClawConfig>): FogClawConfig;

export const DEFAULT_CONFIG: FogClawConfig;

declare const plugin: { id: "fogclaw"; name: "FogClaw"; description: string; register(api: unknown): void };
export default plugin;
