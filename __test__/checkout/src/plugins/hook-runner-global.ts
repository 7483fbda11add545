export type Hook = (call: {
  toolName: string;
  params: unknown;
}) => { block?: boolean; blockReason: string; params?: unknown } | undefined;

const hooks: Hook[] = [];

export const getGlobalHookRunner = (): Hook[] => hooks;

export function resetGlobalHookRunner(): void {
  hooks.length = 0;
}
