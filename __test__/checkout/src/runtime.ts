export type RuntimeEnv = { log(message: string): void };
