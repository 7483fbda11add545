import path from "node:path";

/** It has no default, so that no test can reach a real state folder. */
export function resolveStateDir(): string {
  if (!process.env.OPENCLAW_STATE_DIR) throw new Error("OPENCLAW_STATE_DIR is not set");
  return process.env.OPENCLAW_STATE_DIR;
}

export const resolveUserPath = (file: string): string => path.resolve(file);
