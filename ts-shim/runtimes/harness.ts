// A plugin that runs turns in the host's place, such as Codex. The host fires no `before_agent_run` for those.
import { releaseCodex } from "./codex.js";
import { gateFor, type Attempt } from "./gate.js";

const CALLS_A_MODEL = [
  "runAttempt",
  "runSideQuestion",
  "runIsolatedCompletion",
  "runIsolatedCompletionV2",
  "finalizeSettledTurn",
  "compact",
] as const;

export type Harness = { id: string } & Partial<Record<(typeof CALLS_A_MODEL)[number], (params: Attempt) => unknown>>;

export function guardHarness(harness: Harness): void {
  for (const name of CALLS_A_MODEL) {
    const call = harness[name];
    if (!call) continue;
    harness[name] = async (params) => {
      const gate = gateFor(harness.id);
      if (gate) gate.pointCodex();
      else releaseCodex();
      return call(gate && name === "runAttempt" ? await gate.admit(params) : params);
    };
  }
}
