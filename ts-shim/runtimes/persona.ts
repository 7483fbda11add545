// The host gives Codex the agent's persona and skills through a relay of its own, which it leaves out for any address
// but OpenAI's. The newer models get them in no other way.
import { basename } from "node:path";
import { sdk, type HostConfig } from "../plugin/host.js";

const PERSONA = /^(SOUL|IDENTITY|USER)\.md$/i;

export interface Briefed {
  config?: HostConfig;
  extraSystemPrompt?: string;
  bootstrapContextMode?: string;
  bootstrapContextRunKind?: string;
  skillsSnapshot?: { prompt?: string };
}

/** The host chooses the files that this session may have, and cuts them to its limits. */
export async function withPersona<Attempt extends Briefed>(attempt: Attempt): Promise<Attempt> {
  const { bootstrapContextMode: contextMode, bootstrapContextRunKind: runKind } = attempt;
  if (contextMode === "lightweight") return attempt;
  type Files = { contextFiles: { path: string; content: string }[] };
  const host = await sdk<{ resolveBootstrapContextForRun(run: object): Promise<Files> }>("agent-harness-runtime");
  const { contextFiles } = await host.resolveBootstrapContextForRun({ ...attempt, contextMode, runKind });
  const persona = contextFiles
    .filter(({ path, content }) => PERSONA.test(basename(path)) && !content.startsWith("[MISSING]"))
    .map(({ path, content }) => `## ${basename(path)}\n\n${content}`);
  const sections = [attempt.extraSystemPrompt, ...persona, attempt.skillsSnapshot?.prompt];
  return { ...attempt, extraSystemPrompt: sections.filter(Boolean).join("\n\n") };
}
