// A stand-in for an OpenClaw checkout: the lines that the patches attach to, and what the guardian's files import.
// source-guardian.test.mjs installs into a copy of it.
import { fileURLToPath } from "node:url";

export default {
  cacheDir: ".vite",
  resolve: { alias: { "@mariozechner/pi-ai": fileURLToPath(new URL("pi-ai.ts", import.meta.url)) } },
  // One process, so that the addon compiles its rules once.
  test: { isolate: false, fileParallelism: false, unstubEnvs: true, testTimeout: 120_000 },
};
