// The shapes of OpenClaw's model calls.
import type { Block } from "../plugin/host.js";

export interface Model {
  id: string;
  provider: string;
  api: string;
  baseUrl?: string;
  [member: string | symbol]: unknown;
}

export interface Message {
  role: string;
  content: string | Block[];
  provider?: string;
  model?: string;
  [member: string | symbol]: unknown;
}

export interface Reply extends Message {
  content: Block[];
}

export interface Context {
  systemPrompt?: string;
  messages: Message[];
  tools?: { description?: string; parameters?: unknown }[];
}

export interface Options {
  sessionId?: string;
  requestId?: string;
  apiKey?: string;
  signal?: AbortSignal;
  onActiveResponse?(control: { steer(messages: readonly Message[]): Promise<boolean> }): unknown;
  [member: string | symbol]: unknown;
}

export interface StreamEvent {
  type: string;
  reason?: string;
  contentIndex?: number;
  delta?: string;
  content?: string;
  partial?: Reply;
  message?: Reply;
  error?: Reply;
}

export type Stream = AsyncIterable<StreamEvent>;
export type StreamFn = (model: Model, context: Context, options?: Options) => Stream | Promise<Stream>;

export interface Llm {
  streamSimple: StreamFn;
  createAssistantMessageEventStream(): Stream & { push(event: StreamEvent): void; end(): void };
}
