// The doctor's trial: a turn of `openclaw agent exec` on the user's own model and settings, with a recorder in the
// provider's place.
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Json, Recording, Trial } from "../addon.js";
import { startRecorder } from "../provider/recorder.js";
import { hostProgram, messageOf } from "./host.js";

const PATIENCE_SECONDS = 180;

/** Set in the trial's own process. It has its own store, so that the user's gets no planted value. */
export const trial: { settings: Json; state: string; url: string } | undefined =
  process.env.FOGCLAW_TRIAL === undefined ? undefined : JSON.parse(process.env.FOGCLAW_TRIAL);

/** Resolves to why the turn failed, if it did. */
function runTurn({ model, prompt }: Trial, workspace: string, own: typeof trial): Promise<string | undefined> {
  const options = ["--json", "--cwd", workspace, "--code-mode", "direct", "--timeout", String(PATIENCE_SECONDS)];
  const args = [hostProgram(), "agent", "exec", ...options, ...(model ? ["--model", model] : []), prompt];
  return new Promise((resolve) =>
    execFile(
      process.execPath,
      args,
      { env: { ...process.env, FOGCLAW_TRIAL: JSON.stringify(own) } },
      (error, out, log) => {
        const reported = out.match(/"message": ("(?:[^"\\]|\\.)*")/)?.[1];
        resolve(error ? (reported ? JSON.parse(reported) : log.trim().split("\n").at(-1)) : undefined);
      },
    ).stdin?.end(),
  );
}

export async function tryOut(plan: Trial): Promise<Recording> {
  const state = await mkdtemp(join(tmpdir(), "fogclaw-doctor-"));
  const workspace = join(state, "workspace");
  const recorder = await startRecorder(plan);
  try {
    await mkdir(workspace);
    await Promise.all(Object.entries(plan.files).map(([name, text]) => writeFile(join(workspace, name), text)));
    const failed = await runTurn(plan, workspace, { settings: plan.settings, state, url: recorder.url });
    if (failed !== undefined) return { outcome: "failed", why: failed };
    const edited = recorder.hasEdited ? await readFile(join(workspace, plan.edited), "utf8") : undefined;
    return { outcome: "received", bodies: recorder.bodies.join("\n"), edited };
  } catch (error) {
    return { outcome: "failed", why: messageOf(error) };
  } finally {
    recorder.close();
    await rm(state, { recursive: true, force: true });
  }
}
