// A backend for agents of the Agent Client Protocol.
import { gateFor } from "./gate.js";

const STARTS_WORK = ["ensureSession", "startTurn", "runTurn"] as const;
const STATE = Symbol.for("openclaw.acpRuntimeRegistryState");

export type AcpBackend = { runtime: Partial<Record<(typeof STARTS_WORK)[number], (input: object) => unknown>> };

/** The host's own map of them, which is made here if the host has not needed it yet. */
export function acpBackends(): Map<string, AcpBackend> {
  type Holder = Record<symbol, { backendsById: Map<string, AcpBackend> } | undefined>;
  const [own, globals] = [process as unknown as Holder, globalThis as Holder];
  return (own[STATE] ??= globals[STATE] ??= { backendsById: new Map() }).backendsById;
}

export function guardAcp({ runtime }: AcpBackend): void {
  for (const name of STARTS_WORK) {
    const call = runtime[name]?.bind(runtime);
    if (!call) continue;
    runtime[name] = (input) => {
      gateFor("acp");
      return call(input);
    };
  }
}
