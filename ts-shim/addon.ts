// Loads the native addon. Its types mirror src/node.
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { FogClawConfig, RedactStrategy, Review, Risk, RiskLevel, Route } from "../index.js";
import { platform } from "./platform.js";

export type SessionNames = { id?: string; key?: string; parentKey?: string };
export type Chat = { channel?: string; id?: string };
export type Part =
  "system" | "tool" | "prompt" | "relayed" | "result" | "unseenResult" | "reply" | "work" | "arguments" | "block";
export type Routing = { model: string; asItIs: boolean; whenDown: string | null; notice: string | null };
export type ModelCall = {
  session: SessionNames;
  model: string;
  turn: boolean;
  cwd?: string;
  parts: Part[];
  calls: unknown[];
};
export type StoredCall = { id: string; name?: string; arguments?: unknown; cwd?: string; own?: boolean };
export type Inspection = "scan" | "preview" | "redact";
export type Approval = { question: string };
/** `null` stands for a text that did not change. */
export type Changes = (string | null)[];

export interface Run {
  session: SessionNames;
  chat: Chat;
  senderIsOwner: boolean;
  direct: boolean;
  relayed: boolean;
  subagent: boolean;
  scheduled?: boolean;
  sourceKey?: string;
}

export interface ToolCall {
  run: Run;
  tool: string;
  params: unknown;
  codeMode: boolean;
  reveals: boolean;
  cwd?: string;
  declared?: RiskLevel;
  hostSandbox?: boolean;
}

export type ReviewerRequest = { model: string; instructions: string; case: string; timeoutMs: number };
export type Outcome = { answer: string } | { failed: string } | "cutOff" | "timedOut";
export type Step =
  | { next: "run" }
  | { next: "refuse"; message: string }
  | { next: "askOwner"; question: string; ruling: Review }
  | ({ next: "askReviewer" } & ReviewerRequest);

export type ScriptedCall = { name: string; arguments: object };
export interface Trial {
  settings: object;
  model: string | null;
  files: Record<string, string>;
  prompt: string;
  calls: ScriptedCall[];
  edit: [string, string];
}
export type Recording = { received: { bodies: string; edited: string | null } } | { failed: string };

export interface Engine {
  admit(run: Run, prompt: string, elsewhere?: string): Promise<{ refusal: string | null; reveals: boolean }>;
  reserve(session: SessionNames, history: string): Promise<void>;
  notice(prompt: string): Promise<string | null>;
  redactRequest(session: SessionNames, model: string, texts: string[], parts: Part[]): Promise<Changes>;
  redactResult(session: SessionNames, call: StoredCall, texts: string[]): Promise<Changes>;
  rememberCall(session: SessionNames, id: string, texts: string[]): void;
  rememberMessage(sessionKey: string, text: string): void;
  unmask(session: SessionNames, call: StoredCall | undefined, texts: string[]): Promise<Changes>;
  repair(call: ToolCall, texts: string[]): Promise<{ texts: Changes; refusal?: string }>;
  foresee(texts: string[]): Promise<void>;
  redactStoredResult(session: SessionNames, tool: string, texts: string[]): Changes;
  release(
    call: ToolCall,
    paths: string[],
    texts: string[],
  ): Promise<{ texts: Changes; approval?: Approval; refusal?: string }>;
  answer(session: SessionNames, approval: Approval, approved: boolean): void;
  revealPiece(session: SessionNames, text: string, toOwner: boolean): Promise<{ shown: string; waiting: number }>;
  reveal(session: SessionNames, text: string, toOwner: boolean): Promise<string>;
  gate(session: SessionNames, chat: Chat, texts: string[]): Promise<Changes>;
  inspect(
    session: SessionNames,
    inspection: Inspection,
    text: string,
    strategy: unknown,
    labels?: unknown,
  ): Promise<object>;
  modelWarning(): string | null;
  endSession(session: SessionNames): void;
  deleteSession(session: SessionNames): void;
  hasIdleSessions(): Promise<boolean>;
  expire(inHost: string[]): Promise<void>;
  accessTool(session: SessionNames, tool: string, params: unknown): Promise<object>;
  accessQuestion(call: ToolCall): Promise<{ question: string; ids: string[] } | null>;
  answerAccess(session: SessionNames, ids: string[], approved: boolean): void;
  hear(run: Run, runId: string | undefined, text: string): void;
  judge(call: ToolCall, params: unknown, review: { outcome: Outcome; latencyMs: number } | null): Promise<Step>;
  answerEscalation(call: ToolCall, ruling: Review, approved: boolean): void;
  chatCommand(session: SessionNames, words: string): { text: string; reset: boolean };
  readonly routes: boolean;
  route(call: ModelCall, texts: string[]): Promise<{ routing: Routing; texts: Changes }>;
  markTold(session: SessionNames): void;
  confine(
    call: ToolCall,
    params: unknown,
  ): Promise<{ refusal: string | null; question: string | null; overrides: object }>;
  checkLocal(model: string, baseUrl: string | undefined): void;
  screenResult(session: SessionNames, tool: string, params: unknown, texts: string[]): Promise<Changes>;
}

export interface Detector {
  scan(text: string): Float64Array | null;
  loadModel(): Promise<[loaded: boolean, warning: string | null]>;
  scanWithModel(text: string, labels: string[]): Promise<Float64Array | null>;
}

interface Addon {
  GUIDANCE: string;
  Detector: new (settings: unknown) => Detector;
  Engine: new (settings: unknown, state: string, hostConfig: unknown) => Engine;
  labelName(index: number): string;
  loadConfig(settings: unknown): FogClawConfig;
  redact(
    text: string,
    spans: Float64Array | undefined,
    labels: string[],
    strategy: RedactStrategy,
  ): { entities?: Float64Array; standIns: string; restorable: boolean };
  findStandIns(text: string, standIns: string, lengths: Uint32Array): Float64Array;
  classifyRisk(tool: string, params: unknown, cwd: string | undefined, declared: RiskLevel | null): Risk;
  toolBehind(tool: string, params: unknown): [tool: string, params: unknown];
  reviewToolCall(call: unknown, reviewer: unknown): Promise<Review>;
  routeModel(text: string, router: unknown): Route;
  runCommand(args: string[]): number;
  runTrailCommand(words: string[], state: string): { output: string; code: number };
  planDoctor(config: unknown): { models: string[]; trial: Trial | null };
  diagnose(facts: object): Promise<{ diagnosis: { ok: boolean }; text: string }>;
  forget(state: string, key: string | undefined): number;
  proposeSetup(request: object): { summary: string; config: object | null; journal: unknown };
  overlayConfig(written: unknown, before: unknown, after: unknown): object;
  keepSetupJournal(state: string, journal: unknown): void;
  isSwitchedOn(config: unknown): boolean;
  inOwnRuntime(config: unknown, agent: string | undefined, model: string): { provider: string; id: string } | null;
  notWrapped(model: string): string;
  modelReferences(config: unknown): { path: string; model: string | null; wrapped: boolean }[];
}

function load(): Addon {
  const require = createRequire(import.meta.url);
  const built = fileURLToPath(new URL(`fogclaw.${platform()}.node`, import.meta.url));
  try {
    const file = existsSync(built) ? built : require.resolve(`@datafog/fogclaw-${platform()}`);
    // The host loads a copy of the plugin several times. With one addon for all, the NER model is loaded once.
    const build = `${require("../package.json").version} ${statSync(file).size}`;
    return ((globalThis as Record<symbol, Addon | undefined>)[Symbol.for(`fogclaw.addon ${build}`)] ??= require(file));
  } catch (cause) {
    const advice = "Build it with `npm run build` in a clone, which needs Rust.";
    const error = new Error(`FogClaw's addon for ${platform()} cannot be loaded. ${advice}`, { cause });
    // Each use fails, and not the import: the host would go on without a plugin that does not load.
    return new Proxy({} as Addon, {
      get() {
        throw error;
      },
    });
  }
}

export const addon: Addon = load();

/** More than the addon lets a tool call have, so no call runs with a part left out. */
export const MAX_DEPTH = 100;
export const TOO_DEEP = "[left out by FogClaw: nested too deeply]";

/** Drops what JSON has no form for, which the addon would refuse, and what is deep enough to overflow its stack. */
export function plain<T>(value: T): T {
  const depths = new Map<unknown, number>();
  function bounded(this: unknown, _key: string, member: unknown): unknown {
    if (typeof member !== "object" || member === null) return member;
    const depth = (depths.get(this) ?? 0) + 1;
    depths.set(member, depth);
    return depth > MAX_DEPTH ? TOO_DEEP : member;
  }
  return JSON.parse(JSON.stringify(value ?? null, bounded));
}
