import type * as Published from "../index.js";
import * as library from "./library.js";
import plugin from "./plugin/index.js";

// Holds the implementation to the published types.
const api = { ...library, default: plugin } satisfies typeof Published;

export const {
  scan,
  redact,
  restore,
  classifyRisk,
  reviewToolCall,
  routeModel,
  Router,
  Scanner,
  loadConfig,
  DEFAULT_CONFIG,
} = api;
export default plugin;
