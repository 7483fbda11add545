// A provider that puts voice notes and videos into words.
import { reloading } from "../plugin/copies.js";
import { sessionOfCall } from "../plugin/runs.js";
import { gates } from "./gate.js";

const SENDERS = ["transcribeAudio", "transcribeAudioWithContext", "describeVideo"] as const;

type Send = (request: { baseUrl?: string }, ...rest: unknown[]) => Promise<unknown>;
export type Listener = { id: string } & Partial<Record<(typeof SENDERS)[number], Send>>;

export function guardListener(listener: Listener): void {
  for (const name of SENDERS) {
    const send = listener[name]?.bind(listener);
    if (!send) continue;
    listener[name] = async (request, ...rest) => {
      const recording = { session: await sessionOfCall({}, true), provider: listener.id, baseUrl: request.baseUrl };
      await gates.current(reloading)?.checkRecording(recording);
      return send(request, ...rest);
    };
  }
}
