export const createSubsystemLogger = (name: string): { error(message: string): void } => ({
  error: (message) => console.error(`[${name}] ${message}`),
});
