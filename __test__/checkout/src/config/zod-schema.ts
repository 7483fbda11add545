import { z } from "zod";
import { MemorySchema, ToolsSchema } from "./sections.js";

export const OpenClawSchema = z.strictObject({
  tools: ToolsSchema,
  memory: MemorySchema,
});
