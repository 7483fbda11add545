import { OpenClawSchema } from "./zod-schema.js";

export function validateConfigObject(raw: unknown): { ok: boolean; config?: object; issues?: { path: string }[] } {
  const { success, data, error } = OpenClawSchema.safeParse(raw);
  return { ok: success, config: data, issues: error?.issues.map(({ path }) => ({ path: path.join(".") })) };
}
