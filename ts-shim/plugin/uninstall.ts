// `openclaw fogclaw uninstall`: lists what the host has, and takes the steps that the addon plans.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { addon, json, type Removal, type Step } from "../addon.js";
import { readConfig, writeConfig, type Snapshot } from "./config-file.js";
import { hostInternal, hostProgram, messageOf, sdk, stateFolder, type HostConfig } from "./host.js";
import { confirm } from "./setup.js";

type Members = Record<string, unknown>;
type Gateway = (method: string, params: object) => Promise<unknown>;
type StepOf<Kind> = Extract<Step, { kind: Kind }>;

interface Sessions {
  resolveStorePath(store: unknown, agent: { agentId: string }): string;
  listSessionEntries(scope: object): { sessionKey: string; entry: Members }[];
  patchSessionEntry(change: object): Promise<unknown>;
}

interface Jobs {
  resolveCronStorePath(): string;
  loadCronStore(path: string): Promise<{ jobs: { id: string; payload: Members }[] }>;
  saveCronStore(path: string, store: object): Promise<void>;
}

interface Agents {
  listAgentIds(config: HostConfig): string[];
}

interface Workspaces {
  resolveAgentWorkspaceDir(config: HostConfig, agentId: string): string;
}

const sessionStore = (): Promise<Sessions> => sdk("session-store-runtime");
const jobStore = (): Promise<Jobs> => sdk("cron-store-runtime");

function scopeOf(sessions: Sessions, config: HostConfig, agentId: string): object {
  const store = (config.session as { store?: string } | undefined)?.store;
  return { agentId, storePath: sessions.resolveStorePath(store, { agentId }) };
}

async function plan({ sourceConfig, runtimeConfig }: Snapshot, state: string): Promise<Removal> {
  const [sessions, jobs, workspaces] = [await sessionStore(), await jobStore(), await sdk<Workspaces>("health")];
  const ids = (await sdk<Agents>("agent-scope-runtime")).listAgentIds(runtimeConfig);
  return addon.planUninstall({
    config: json(sourceConfig),
    state,
    sessions: ids.flatMap((agent) =>
      sessions
        .listSessionEntries({ ...scopeOf(sessions, runtimeConfig, agent), readOnly: true })
        .map(({ sessionKey, entry }) => ({ agent, key: sessionKey, entry: json(entry) })),
    ),
    jobs: (await jobs.loadCronStore(jobs.resolveCronStorePath())).jobs.map((job) => json(job)),
    workspaces: ids.map((agent) => workspaces.resolveAgentWorkspaceDir(runtimeConfig, agent)),
  });
}

/** A running gateway holds the jobs in memory, and would not see a change to their store. */
async function updateJob({ id, patch: text }: StepOf<"updateJob">): Promise<unknown> {
  const patch = JSON.parse(text);
  type Connect = () => Promise<Gateway | null>;
  const gateway = await hostInternal<Connect>("plugins-lifecycle-client", "resolvePluginLifecycleGateway")();
  if (gateway) return gateway("cron.update", { id, patch });
  const host = await jobStore();
  const path = host.resolveCronStorePath();
  const store = await host.loadCronStore(path);
  const jobs = store.jobs.map((job) =>
    job.id === id ? { ...job, ...patch, payload: { ...job.payload, ...patch.payload } } : job,
  );
  return host.saveCronStore(path, { ...store, jobs });
}

async function updateSession(step: StepOf<"updateSession">, config: HostConfig): Promise<unknown> {
  const sessions = await sessionStore();
  const fresh = step.newTranscript && { sessionId: randomUUID(), lifecycleRevision: randomUUID() };
  const patched = (entry: Members): Members => ({ ...entry, ...JSON.parse(step.patch), ...fresh });
  return sessions.patchSessionEntry({
    ...scopeOf(sessions, config, step.agent),
    sessionKey: step.key,
    replaceEntry: true,
    skipMaintenance: true,
    update: (entry: Members) =>
      Object.fromEntries(Object.entries(patched(entry)).filter(([, value]) => value !== null)),
  });
}

async function runHost({ words, ifItFails }: StepOf<"runHost">): Promise<void> {
  const [code] = await once(spawn(process.execPath, [hostProgram(), ...words], { stdio: "inherit" }), "exit");
  if (code === 0) return;
  console.error(ifItFails);
  process.exitCode = 1;
}

async function take(step: Step, snapshot: Snapshot, state: string): Promise<unknown> {
  switch (step.kind) {
    case "updateJob":
      return updateJob(step);
    case "updateSession":
      return updateSession(step, snapshot.runtimeConfig);
    case "writeSettings":
      await writeConfig(snapshot, JSON.parse(step.config));
      return addon.keepSetupJournal(state, step.journal);
    case "runHost":
      return runHost(step);
  }
}

export async function uninstall({ yes, deleteStore }: { yes?: boolean; deleteStore?: boolean }): Promise<void> {
  const [snapshot, state] = [await readConfig(), await stateFolder()];
  let removal = await plan(snapshot, state);
  console.log(removal.summary);
  if (!yes) {
    if (!(await confirm("Uninstall FogClaw?"))) return console.log("Nothing was changed.");
    if (removal.storeQuestion) deleteStore ??= await confirm(removal.storeQuestion);
    // The agent has gone on working while the user thought.
    removal = await plan(snapshot, state);
  }
  console.log();
  for (const step of removal.steps) {
    await take(step, snapshot, state).catch((cause) => {
      const advice = "FogClaw is still installed. Run `openclaw fogclaw uninstall` again.";
      throw new Error(`${messageOf(cause)}\n${advice}`, { cause });
    });
  }
  console.log(addon.finishUninstall(state, deleteStore === true));
}
