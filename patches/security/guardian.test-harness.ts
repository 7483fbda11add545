// A conversation that goes through the patched hook and the real addon, with a scripted reviewer on loopback.
// Commands in these tests are strings to judge. None is run.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import os from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { runBeforeToolCallHook, type HookContext } from "../agents/pi-tools.before-tool-call.js";
import type { OpenClawConfig } from "../config/types.openclaw.js";
import { hearUserMessage } from "./guardian-agent.js";
import { guardianAuditPath } from "./guardian-audit.js";
import type { GuardianRun, SafetyConfig } from "./guardian-types.js";
// Loaded here, so that loading it does not count against a reviewer's time.
import "../agents/ollama-stream.js";
import "../agents/pi-embedded-runner/model.js";

export type Reply = (response: http.ServerResponse) => void;
type Request = { authorization?: string; model: string; messages: { role: string; content: string }[] };

export const DELETE = { command: "rm a.eml" };
export const HOLD = "Suggest what to delete, don't action until I tell you to.";

export const says =
  (content: string, finish_reason = "stop"): Reply =>
  (response) => {
    const chunk = { choices: [{ index: 0, delta: { role: "assistant", content }, finish_reason }] };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  };

export const decides = (decision: string, reason = "As scripted."): Reply => says(JSON.stringify({ decision, reason }));

export class Conversation {
  readonly home = fs.mkdtempSync(path.join(os.tmpdir(), "guardian-"));
  readonly state = path.join(this.home, ".openclaw");
  readonly workspace = path.join(this.state, "workspace");
  readonly requests: Request[] = [];
  reply = decides("pass");
  config: OpenClawConfig = {};
  sessionId: string = randomUUID();
  context: HookContext = {};

  static async start(guardian: SafetyConfig["guardian"] = {}): Promise<Conversation> {
    const chat = new Conversation();
    fs.mkdirSync(chat.workspace, { recursive: true });
    vi.stubEnv("OPENCLAW_STATE_DIR", chat.state);
    const server = http.createServer((request, response) => {
      void request.toArray().then((chunks) => {
        const body = JSON.parse(Buffer.concat(chunks).toString()) as Request;
        chat.requests.push({ ...body, authorization: request.headers.authorization });
        chat.reply(response);
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(async () => {
      server.close().closeAllConnections();
      // The engine may still be writing a record.
      await vi.waitFor(() => fs.rmSync(chat.home, { recursive: true, force: true }), 10_000);
    });

    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    const model = { id: "lab/judge", name: "judge", reasoning: false, cost, contextWindow: 32_000, maxTokens: 4096 };
    const provider = { baseUrl, apiKey: "mock-key", models: [{ ...model, input: ["text" as const] }] };
    chat.config = {
      models: {
        providers: { mock: { ...provider, api: "openai-completions" }, native: { ...provider, api: "ollama" } },
      },
      safety: { guardian: { enabled: true, model: "mock/lab/judge", timeoutMs: 60_000, ...guardian } },
    };
    return chat.say("Tidy my inbox");
  }

  /** Starts a run with this prompt, by default from the owner. */
  say(prompt: string, run: Partial<GuardianRun> = {}, sessionKey = "agent:main:main"): this {
    const { config, sessionId, workspace: workspaceDir } = this;
    this.context = {
      config,
      sessionKey,
      agentDir: path.join(this.state, "agent"),
      originalUserMessage: prompt,
      guardianRun: { sessionId, workspaceDir, runId: randomUUID(), senderIsOwner: true, ...run },
    };
    hearUserMessage(this.context);
    return this;
  }

  /** "runs", or what the agent is told instead. */
  async call(toolName = "exec", params: unknown = DELETE): Promise<string> {
    const outcome = await runBeforeToolCallHook({ toolName, params, toolCallId: randomUUID(), ctx: this.context });
    return outcome.blocked ? outcome.reason : "runs";
  }

  async levelOf(toolName: string, params: unknown = {}): Promise<unknown> {
    await this.call(toolName, params);
    return this.audit().at(-1)?.level;
  }

  /** The owner's messages as the reviewer last saw them. */
  heard(): string[] {
    const last = this.requests.at(-1)?.messages.at(-1)?.content ?? "{}";
    return (JSON.parse(last) as { owner_messages: string[] }).owner_messages;
  }

  audit(file = guardianAuditPath()): Record<string, unknown>[] {
    const text = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
    return text
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line) as Record<string, unknown>);
  }

  write(file: string, content: string): string {
    const full = path.resolve(this.workspace, file);
    fs.mkdirSync(path.dirname(full), { recursive: true });
    fs.writeFileSync(full, content);
    return full;
  }
}
