import type { RuntimeEnv } from "../runtime.js";

export type OpenClawPluginToolOptions = {
  runtime?: RuntimeEnv;
};
