import { z } from "zod";

export const ToolsSchema = z.unknown().optional();
export const MemorySchema = z.unknown().optional();
export type MemoryConfig = z.infer<typeof MemorySchema>;
