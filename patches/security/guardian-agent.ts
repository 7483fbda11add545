// Forwards the user's messages and the agent's tool calls to the addon, and asks the reviewer on its behalf.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { stripInboundMetadata } from "../auto-reply/reply/strip-inbound-meta.js";
import type { OpenClawConfig } from "../config/types.openclaw.js";
import { isCronSessionKey, isSubagentSessionKey, parseAgentSessionKey } from "../sessions/session-key-utils.js";
import { stripEnvelope } from "../shared/chat-envelope.js";
import { auditFault } from "./guardian-audit.js";
import { declaredRiskLevel, guardianEngine, withoutNulls } from "./guardian-risk.js";
import type { Completed, Completion, GuardianContext, GuardianVerdict, Run, ToolCall } from "./guardian-types.js";

/** Tells the FogClaw plugin to leave the review to us. */
const BUILT_IN = Symbol.for("fogclaw.builtInGuardian");
/** The host puts this in the system prompt of each run that starts from an inbound message. */
const INBOUND_SCHEMA = "openclaw.inbound_meta.";

type InboundMessage = {
  cfg: OpenClawConfig;
  ctx: { Provider?: string };
  command: { senderIsOwner: boolean };
  opts?: { isHeartbeat?: boolean };
};

export function isGuardianEnabled(config: OpenClawConfig | undefined): boolean {
  return config?.safety?.guardian?.enabled === true;
}

/** Hears a chat message as it arrives: before the host wraps or queues it, and also while a run is under way. */
export function hearInboundMessage({ cfg, ctx, command, opts }: InboundMessage, sessionId: string, text: string): void {
  if (!isGuardianEnabled(cfg)) {
    return;
  }
  // Web chat is behind the gateway's own credentials, but older hosts do not count it as the owner.
  const senderIsOwner = command.senderIsOwner || ctx.Provider === "webchat";
  const guardianRun = {
    sessionId,
    runId: randomUUID(),
    senderIsOwner,
    trigger: opts?.isHeartbeat ? "heartbeat" : "user",
  };
  hearUserMessage({ config: cfg, originalUserMessage: text, guardianRun });
}

/** Hears the prompt of a run, once. While it cannot be kept, every tool call is blocked. */
export function hearUserMessage(context: GuardianContext = {}): void {
  const { config, originalUserMessage, guardianRun } = context;
  if (config) {
    Reflect.set(globalThis, BUILT_IN, isGuardianEnabled(config));
  }
  const heardOnArrival = guardianRun?.extraSystemPrompt?.includes(INBOUND_SCHEMA);
  if (!isGuardianEnabled(config) || !originalUserMessage || heardOnArrival) {
    return;
  }
  const typed = stripEnvelope(stripInboundMetadata(originalUserMessage));
  const message = { run: withoutNulls(describeRun(context)), runId: guardianRun?.runId ?? typed, text: typed };
  guardianEngine(config)
    .recordMessage(message)
    .catch(() => {});
}

/** Never rejects: whatever goes wrong blocks the call. */
export async function runGuardianCheck(
  tool: string,
  params: unknown,
  context: GuardianContext = {},
): Promise<GuardianVerdict> {
  if (!isGuardianEnabled(context.config)) {
    return { blocked: false, params };
  }
  try {
    hearUserMessage(context);
    const models = {
      complete: (completion: Completion) => askReviewer(completion, context),
      describe: async () => ({}),
    };
    const call = await describeCall(tool, params, context);
    const { refusal } = await guardianEngine(context.config).checkToolCall(call, models);
    if (refusal) {
      return { blocked: true, reason: refusal };
    }
    // The host looks at the signal only before the hook, and a review takes seconds.
    if (context.guardianRun?.abortSignal?.aborted) {
      return { blocked: true, reason: "FogClaw blocked this call, because the run was stopped." };
    }
    return { blocked: false, params };
  } catch (error) {
    auditFault(tool);
    return { blocked: true, reason: `FogClaw blocked this call, because it could not check it. ${messageOf(error)}` };
  }
}

function describeRun({ sessionKey, guardianRun: run }: GuardianContext): Run {
  // Older hosts send a subagent's report as the owner, and only the run's id gives it away.
  const relayed =
    (run?.inputProvenance?.kind ?? "external_user") !== "external_user" ||
    (run?.trigger ?? "user") !== "user" ||
    run?.runId.startsWith("announce:") === true;
  const subagent = isSubagentSessionKey(sessionKey) || Boolean(run?.spawnedBy);
  const inJob = isCronSessionKey(sessionKey);
  return {
    // The key outlives `/new`, so it would tie a fresh conversation to the old one.
    session: { id: run?.sessionId ?? sessionKey },
    chat: { channel: run?.messageChannel ?? run?.messageProvider, id: run?.messageTo },
    senderIsOwner: run ? run.senderIsOwner === true : true,
    direct: true,
    relayed,
    subagent,
    scheduled: inJob && (run?.trigger === "cron" || !relayed),
  };
}

async function describeCall(tool: string, params: unknown, context: GuardianContext): Promise<ToolCall> {
  const run = describeRun(context);
  const { spawnedBy, workspaceDir } = context.guardianRun ?? {};
  if (spawnedBy) {
    run.session.parentKey = await sessionIdOf(spawnedBy, context.config);
  }
  // The addon takes no lone surrogate.
  const json = JSON.stringify(params ?? null, (_, member: unknown) =>
    typeof member === "string" ? Buffer.from(member).toString() : member,
  );
  return withoutNulls({ run, tool, params: json, fields: [], cwd: workspaceDir, declared: declaredRiskLevel(tool) });
}

async function sessionIdOf(sessionKey: string, config: OpenClawConfig | undefined): Promise<string | undefined> {
  const { loadSessionStore, resolveStorePath } = await import("../config/sessions.js");
  const store = resolveStorePath(config?.session?.store, { agentId: parseAgentSessionKey(sessionKey)?.agentId });
  return loadSessionStore(store)[sessionKey]?.sessionId;
}

/** A reviewer's fault is an outcome, which the addon rules on. */
function askReviewer(request: Completion, context: GuardianContext): Promise<Completed> {
  const signal = AbortSignal.timeout(request.timeoutMs);
  return Promise.race([
    once(signal, "abort").then((): Completed => ({ outcome: "timedOut" })),
    complete(request, context, signal).catch((error): Completed => ({ outcome: "failed", cause: messageOf(error) })),
  ]);
}

async function complete(
  request: Completion,
  { config, agentDir }: GuardianContext,
  signal: AbortSignal,
): Promise<Completed> {
  // Every tool imports this file, so the model stack is loaded only for a review.
  const { streamSimple } = await import("@mariozechner/pi-ai");
  const { getApiKeyForModel } = await import("../agents/model-auth.js");
  const { createOllamaStreamFn } = await import("../agents/ollama-stream.js");
  const { resolveModel } = await import("../agents/pi-embedded-runner/model.js");

  const [provider = "", ...id] = request.model.split("/");
  const { model, error } = resolveModel(provider, id.join("/"), agentDir, config);
  if (!model) {
    throw new Error(error);
  }
  const { apiKey } = await getApiKeyForModel({ model, cfg: config, agentDir });
  const stream = model.api === "ollama" ? createOllamaStreamFn(model.baseUrl) : streamSimple;
  const events = await stream(
    model,
    { systemPrompt: request.instructions, messages: [{ role: "user", content: request.text, timestamp: Date.now() }] },
    { apiKey, signal, maxTokens: request.maxTokens },
  );
  const { stopReason, errorMessage, content } = await events.result();
  if (stopReason === "error" || stopReason === "aborted") {
    throw new Error(errorMessage);
  }
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  return { outcome: stopReason === "length" ? "cutOff" : "answered", text };
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
