// Reads and writes openclaw.json, through the host wherever it lets us.
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { addon, json } from "../addon.js";
import { sdk, type HostConfig } from "./host.js";

export interface Snapshot {
  valid: boolean;
  hash: string;
  path: string;
  /** The file's own content. */
  parsed: HostConfig;
  /** With the files that it includes. */
  sourceConfig: HostConfig;
  runtimeConfig: HostConfig;
}

interface ConfigFile {
  readConfigFileSnapshotForWrite(): Promise<{ snapshot: Snapshot }>;
  mutateConfigFile(change: object): Promise<unknown>;
}

const isSame = (one: unknown, other: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(json(one)), JSON.parse(json(other)));
const configFile = (): Promise<ConfigFile> => sdk("config-mutation");

export async function readConfig(): Promise<Snapshot> {
  const { snapshot } = await (await configFile()).readConfigFileSnapshotForWrite();
  if (!snapshot.valid) throw new Error("openclaw.json is not valid. Run `openclaw config validate` first.");
  return snapshot;
}

export async function writeConfig(read: Snapshot, config: HostConfig): Promise<void> {
  if ((await readConfig()).hash !== read.hash) throw new Error("openclaw.json has changed meanwhile. Run this again.");
  const sections = Object.keys({ ...read.sourceConfig, ...config });
  const changed = sections.filter((key) => !isSame(read.sourceConfig[key], config[key]));
  if (!JSON.stringify(read.parsed).includes('"$include"')) return writeSections(changed, config);
  // The host writes to an included file only if the whole change lies in it.
  for (const key of changed) await writeSections([key], config).catch(() => writeBesideInclude(key, config));
}

async function writeSections(keys: string[], config: HostConfig): Promise<void> {
  await (
    await configFile()
  ).mutateConfigFile({
    base: "source",
    afterWrite: { mode: "auto" },
    // Our own lists can be most of the file, and the user has seen that they go.
    writeOptions: { allowConfigSizeDrop: true },
    mutate(draft: HostConfig) {
      for (const key of keys) {
        if (key in config) draft[key] = config[key];
        else delete draft[key];
      }
    },
  });
}

async function writeBesideInclude(key: string, config: HostConfig): Promise<void> {
  const { path, parsed, sourceConfig } = await readConfig();
  const wanted = json({ ...sourceConfig, [key]: config[key] });
  const before = await readFile(path);
  await copyFile(path, `${path}.bak`);
  await writeFile(
    path,
    `${JSON.stringify(JSON.parse(addon.overlayConfig(json(parsed), json(sourceConfig), wanted)), null, 2)}\n`,
  );
  const result = await readConfig().catch(() => undefined);
  if (result && isSame(result.sourceConfig[key], config[key])) return;
  await writeFile(path, before);
  throw new Error(`The changes to \`${key}\` lie in an included file that cannot be written. Make them there by hand.`);
}
