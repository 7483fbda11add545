// ClawGuard's settings, and what passes between OpenClaw and the FogClaw addon.
import { z } from "zod";
import type { OpenClawConfig } from "../config/types.openclaw.js";

export const RiskLevelSchema = z.enum(["safe", "mutating", "destructive"]);

/** The defaults are the addon's, so none is written into the user's file. */
export const SafetySchema = z.strictObject({
  guardian: z
    .strictObject({
      enabled: z.boolean().optional(),
      model: z.string().min(1).optional(),
      timeoutMs: z.number().int().positive().optional(),
      riskLevels: z.record(z.string(), RiskLevelSchema).optional(),
    })
    .optional(),
});

export type RiskLevel = z.infer<typeof RiskLevelSchema>;
export type SafetyConfig = z.infer<typeof SafetySchema>;

/** The part of a run's parameters that says who is speaking, and where. */
export type GuardianRun = {
  sessionId: string;
  runId: string;
  workspaceDir?: string;
  senderIsOwner?: boolean;
  spawnedBy?: string | null;
  trigger?: string;
  inputProvenance?: { kind: string };
  extraSystemPrompt?: string;
  messageChannel?: string;
  messageProvider?: string;
  messageTo?: string;
  abortSignal?: AbortSignal;
};

export type GuardianContext = {
  config?: OpenClawConfig;
  agentDir?: string;
  sessionKey?: string;
  originalUserMessage?: string;
  /** Without it, the session key names the session and the message is the owner's. */
  guardianRun?: GuardianRun;
};

export type GuardianVerdict = { blocked: true; reason: string } | { blocked: false; params: unknown };

export type Run = {
  session: { id?: string; parentKey?: string };
  chat: { channel?: string; id?: string };
  senderIsOwner: boolean;
  direct: boolean;
  relayed: boolean;
  subagent: boolean;
  scheduled: boolean;
};

/** `params` is JSON text. */
export type ToolCall = { run: Run; tool: string; params: string; fields: []; cwd?: string; declared?: RiskLevel };

export type Completion = { model: string; instructions: string; text: string; maxTokens: number; timeoutMs: number };
export type Completed =
  { outcome: "answered" | "cutOff"; text: string } | { outcome: "timedOut" } | { outcome: "failed"; cause: string };
export type Models = { complete(completion: Completion): Promise<Completed>; describe(): Promise<object> };

export type Engine = {
  recordMessage(message: { run: Run; runId: string; text: string }): Promise<void>;
  checkToolCall(call: ToolCall, models: Models): Promise<{ refusal?: string }>;
};

export type Addon = { Engine: new (settings: string, stateDir: string) => Engine };
