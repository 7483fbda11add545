// What a runtime's seams need of a live copy of the plugin. One that the host has unloaded can import nothing more.
import {
  addon,
  json,
  withoutNulls,
  type Change,
  type Embedding,
  type Engine,
  type Transcription,
  type RuntimeProxy,
} from "../addon.js";
import { Copies, reloading } from "../plugin/copies.js";
import { sdk, type AgentContext, type HostConfig, type PluginApi, type RunStart } from "../plugin/host.js";
import { admit } from "../plugin/prompt.js";
import { hostModels } from "../provider/models.js";
import { pointCodexAt } from "./codex.js";
import { withPersona, type Briefed } from "./persona.js";

/** A run as a harness is given it. */
export type Attempt = RunStart & AgentContext & Briefed;

export class Gate {
  readonly #api: PluginApi;
  readonly #engine: () => Engine;
  readonly proxy: () => RuntimeProxy;

  constructor(api: PluginApi, engine: () => Engine, proxy: () => RuntimeProxy) {
    [this.#api, this.#engine, this.proxy] = [api, engine, proxy];
  }

  get config(): HostConfig {
    return this.#api.runtime.config?.current() ?? this.#api.config;
  }

  pointCodex(): void {
    pointCodexAt(this.proxy(), this.#api, this.config);
  }

  /** The run as its harness is to get it. Throws if it must not start. */
  async admit(attempt: Attempt): Promise<Attempt> {
    type Hooks = { buildAgentHookContextChannelFields(attempt: object): AgentContext };
    const chat = (await sdk<Hooks>("agent-harness-runtime")).buildAgentHookContextChannelFields(attempt);
    const elsewhere = { proxy: this.proxy(), inHarness: true };
    const refusal = await admit(this.#api, this.#engine(), attempt, { ...attempt, ...chat }, elsewhere);
    if (refusal) throw new Error(refusal);
    return withPersona(attempt);
  }

  prepareEmbedding(embedding: Omit<Embedding, "hostConfig">): Promise<Change[]> {
    const { config } = this;
    return this.#engine().prepareEmbedding({ ...embedding, hostConfig: json(config) }, hostModels({ config }));
  }

  checkRecording(recording: Omit<Transcription, "hostConfig">): Promise<void> {
    return this.#engine().checkRecording({ ...withoutNulls(recording), hostConfig: json(this.config) });
  }
}

export const gates = new Copies<Gate>("runtimes");

/** Throws unless this runtime can be put behind the proxy. Nothing is returned while FogClaw is switched off. */
export function gateFor(runtime: string): Gate | undefined {
  const gate = gates.current(reloading);
  if (gate) addon.checkRuntime(runtime, json(gate.config));
  return gate;
}
