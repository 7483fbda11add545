// Generated from src/ by the build. Do not edit.

/** A text that crosses unit for unit, lone surrogates too. */
export type Utf16 = string;
/** JSON text. */
export type Json = string;

/** Whether a run may start. */
export interface Admission {
  /** Why it must not. */
  refusal?: string;
  /** Whether its replies show real values. */
  reveals: boolean;
  /** For the host's log. */
  warning?: string;
}

/** What came of a [`Question`]. */
export type Answer = "yes" | "always" | "no" | "none";

/** A picture or a document in a request. */
export interface Attachment {
  /** Its bytes, as base64. */
  data: string;
  /** That of its file. */
  name?: string;
}

/** The variable from which the host takes the arguments of Codex's server. */
export const CODEX_ARGS: string;

export interface CallReview {
  decision: Decision;
  level: RiskLevel;
  reason: string;
}

export interface CallRisk {
  level: RiskLevel;
  reason: string;
}

/** A new text for one of those that were handed in. The others stay byte for byte, and need not cross back. */
export interface Change {
  /** The place of the text that it replaces. */
  index: number;
  text: Utf16;
}

/** A conversation on a channel. */
export interface Chat {
  /** The name of the channel. */
  channel?: string;
  /** The chat's id there, in any of the host's spellings. */
  id?: string;
}

/** Whether a call may run, and with what. */
export interface CheckedCall {
  /** Why it must not. */
  refusal?: string;
  /** It may only if the owner says yes to this. */
  question?: Question;
  /** To its fields. */
  changes: Array<Change>;
  /** An object with parameters to set after that. */
  overrides?: Json;
}

/** The answer to a command of the owner's. */
export interface CommandReply {
  text: string;
  /** The host is to start a fresh session. */
  reset: boolean;
}

/** What came of a [`Completion`]. */
export type Completed =
  | { outcome: "answered"; text: string }
  | { outcome: "cutOff"; text: string }
  | { outcome: "timedOut" }
  | { outcome: "failed"; cause: string };

/** One question to a model. */
export interface Completion {
  model: string;
  instructions: string;
  text: string;
  maxTokens: number;
  /** How long to wait for the answer. */
  timeoutMs?: number;
  /** When to abort the request, if it is to go on after the wait. */
  abortMs?: number;
}

/** Whether a call runs, is refused, or waits for the owner. */
export type Decision = "pass" | "block" | "escalate";

export class Detector {
  constructor(settings: Json);
  scan(text: string): Float64Array | null;
  loadModel(): Promise<ModelState>;
  scanWithModel(text: string, labels: Array<string>): Promise<Scanned>;
}

/** What the host wants vectors of, and from whom. */
export interface Embedding {
  /** All of `openclaw.json`. */
  hostConfig: Json;
  provider: string;
  /** The address that memory search has been given for it. */
  baseUrl?: string;
  texts: Array<Utf16>;
}

/** How a session has ended. */
export type Ending = "reset" | "deleted";

export class Engine {
  /** With `hostConfig` the host is the plugin's, and without it a source install. */
  constructor(settings: Json, state: string, hostConfig?: Json | undefined | null);
  recordMessage(message: Message): Promise<undefined>;
  recordStop(message: Message): Promise<undefined>;
  noticeFor(prompt: Utf16): Promise<string | null>;
  checkPrompt(prompt: Prompt): Promise<Admission>;
  prepareRequest(request: Request, models: HostModels): Promise<Prepared>;
  prepareEmbedding(embedding: Embedding, models: HostModels): Promise<Array<Change>>;
  checkRecording(recording: Transcription): Promise<void>;
  restoreReply(reply: ReplyText): Promise<ShownText>;
  recordReply(reply: FinishedReply): Promise<undefined>;
  checkToolCall(call: ToolCall, models: HostModels): Promise<CheckedCall>;
  recordAnswer(question: number, answer: Answer): Promise<undefined>;
  runOwnTool(call: OwnToolCall): Promise<Json>;
  filterResult(result: ToolResult): Promise<FilteredResult>;
  filterStoredResult(result: StoredResult): StoredChanges;
  filterOutbound(outbound: Outbound): Promise<FilteredOutbound>;
  runOwnerCommand(command: OwnerCommand): Promise<CommandReply>;
  endSession(session: SessionNames, ending: Ending): Promise<undefined>;
  expire(inHost: () => Promise<string[]>): Promise<void>;
  modelWarning(): string | null;
}

/** What the host has found. */
export interface Facts {
  hostVersion: string;
  /** All of `openclaw.json`. */
  config: Json;
  state: string;
  /** One for each model of the [`Tryout`]. */
  probes: Array<Probe>;
  recording?: Recording;
}

/** One string among a call's arguments. `params` has them too, but not lone surrogates. */
export interface Field {
  /** The keys that lead to it, joined by dots. It is empty for a key. */
  path: string;
  text: Utf16;
}

/** How a message must change. */
export interface FilteredOutbound {
  /** To its texts. */
  changes: Array<Change>;
  /** The indices of the files to leave out. */
  withheld: Array<number>;
  /** A line to add, which says so. */
  note?: string;
}

/** How a result must change. */
export interface FilteredResult {
  /** To the content. */
  changes: Array<Change>;
  /** A text to add to it. */
  note?: string;
  /** The details hold what was withheld from the content. */
  dropDetails: boolean;
}

/** A reply that has ended. */
export interface FinishedReply {
  session: SessionNames;
  /** The one that wrote it, as `provider/model`. */
  model: string;
  /** What it said. */
  texts: Array<Utf16>;
  calls: Array<WrittenCall>;
  /** The user was given the request's notice. */
  noticeShown: boolean;
}

/** What a model is told about placeholders. */
export const GUIDANCE: string;

/** The host's models, with its credentials. */
export interface HostModels {
  complete: (completion: Completion) => Promise<Completed>;
  describe: (model: string) => Promise<ModelFacts>;
}

/** A session as the host lists it. */
export interface HostSession {
  agent: string;
  key: string;
  entry: Json;
}

/** What the host has. */
export interface Installation {
  /** The host's configuration, with the files that it includes. */
  config: Json;
  state: string;
  /** Of every agent, archived ones too. */
  sessions: Array<HostSession>;
  /** The scheduled jobs, as the host stores them. */
  jobs: Array<Json>;
  /** Of every agent. */
  workspaces: Array<string>;
}

/** A message that has arrived, perhaps while a run is under way. */
export interface Message {
  run: Run;
  /** Set if it is known to start this run. */
  runId?: string;
  text: Utf16;
}

/** Where a model is, and how much it takes. */
export interface ModelFacts {
  baseUrl?: string;
  /** In tokens. */
  window?: number;
  maxTokens?: number;
}

/** A model without its profile. */
export interface ModelName {
  provider: string;
  id: string;
}

export interface ModelState {
  loaded: boolean;
  /** Set the first time that there is no model. */
  warning?: string;
}

/** A message that is about to go to a channel. */
export interface Outbound {
  session: SessionNames;
  chat: Chat;
  texts: Array<Utf16>;
  /** The paths or URLs of its attachments. */
  files?: Array<string>;
  /** The folder that they start from. */
  cwd?: string;
}

/** What a command prints, and its exit code. */
export interface Outcome {
  output: string;
  code: number;
}

/** A call of one of our own tools. */
export interface OwnToolCall {
  session: SessionNames;
  tool: string;
  params: Json;
}

/** A command that the host has taken in a chat. */
export interface OwnerCommand {
  /** Who sent it, and where. */
  run: Run;
  /** What follows its name. */
  words: string;
}

/** Where a text stands in a model request. */
export type Part =
  | "system"
  | "tool"
  | "prompt"
  | "relayed"
  | "result"
  | "unseenResult"
  | "rawResult"
  | "reply"
  | "work"
  | "arguments"
  | "block";

/** What to send, and where. */
export interface Prepared {
  model: string;
  /** To the segments. */
  changes: Array<Change>;
  /** For the attachments. The others stay as they are. */
  replacements: Array<Replacement>;
  /** To add to the system prompt. */
  guidance?: string;
  /** To put in the place of the history's start. */
  summary?: Summary;
  /** If the model fails, the turn fails with this, and no other model is tried. */
  whenDown?: string;
  /** It has failed already, in this way, and nothing is to be sent. */
  failure?: string;
  /** Nothing is to be sent: the turn ends with this reply. */
  ending?: string;
  /** For the user, who does not know yet that the session went local, or that its sandbox stopped a command. */
  notice?: string;
  /** For an unchecked run: whether its replies show real values. */
  reveals?: boolean;
}

/** Whether a model answers. */
export interface Probe {
  model: string;
  /** Why it does not. */
  fault?: string;
}

/** A run that is about to start. */
export interface Prompt {
  run: Run;
  runId?: string;
  text: Utf16;
  /** The conversation so far, if this process has not seen it. */
  history?: Utf16;
}

/** What setup would do. */
export interface Proposal {
  /** What will change and what cannot be protected, for the user. */
  summary: string;
  /** A question for a user who has not decided on the guardian. A yes is `--reviewer session`. */
  offer?: string;
  /** `None` if nothing changes. */
  config?: Json;
  /** To keep once the change is made. */
  journal: Json;
  /** Ours as they will be, whose models are to be fetched. `None` for an undo. */
  settings?: Json;
}

/** All that the owner is asked about one call. */
export interface Question {
  /** For [`Engine::record_answer`]. */
  id: number;
  text: string;
  /** [`Answer::Always`] is among its answers. */
  canStand: boolean;
}

/** What came of a [`Trial`]. */
export type Recording =
  | {
      outcome: "received"; /** Of all requests. */
      bodies: string; /** The edited file. `None` if the agent has no tools for files. */
      edited?: string;
    }
  | { outcome: "failed"; why: string };

export interface Redaction {
  entities?: Float64Array;
  /** One line for each entity. JavaScript puts them into the text, which then need not cross back. */
  standIns: string;
  restorable: boolean;
}

/** What uninstall would do. */
export interface Removal {
  summary: string;
  /** Each needs those before it to have worked. Until the settings change, the command can be run again. */
  steps: Array<Step>;
  /** `None` if there is no store. */
  storeQuestion?: string;
}

/** What a model gets in the place of the [`Attachment`] at `index`. */
export type Replacement =
  { kind: "text"; index: number; text: Utf16 } | { kind: "picture"; index: number; data: string; mediaType: string };

/** A reply, or as much of it as has not been shown. */
export interface ReplyText {
  session: SessionNames;
  text: Utf16;
  /** What [`Engine::check_prompt`] said of the run. */
  reveals: boolean;
  /** More of it is to come. */
  unfinished: boolean;
}

/** A diagnosis, as the command prints it. */
export interface Report {
  ok: boolean;
  text: string;
  json: Json;
}

/** A call that the host wants to make to a model. */
export interface Request {
  /** It has no name if the host does not say which session the call is for. */
  session: SessionNames;
  /** As `provider/model`. */
  model: string;
  baseUrl?: string;
  /** The run of which it is a step. A side call, such as a title, has none. */
  run?: Run;
  /** The host did not ask before it started the run, so its latest prompt is checked now. */
  unchecked?: boolean;
  cwd?: string;
  segments: Array<Segment>;
  /** The characters that it has beside its segments, as in the schemas of its tools. */
  overhead?: number;
  attachments?: Array<Attachment>;
}

export type RiskLevel = "safe" | "mutating" | "destructive";

/** Where one text would go. */
export interface Route {
  /** `local` or `cloud`. */
  route: "local" | "cloud";
  model: string | null;
  sensitivity: Sensitivity;
  rule: string | null;
  /** The labels that are hidden before a cloud model sees the text. */
  masked: Array<string>;
}

export interface Routed {
  route: Route;
  /** Set if the topic model has not read the text. */
  warning?: string;
}

/** What the host says of a run. */
export interface Run {
  session: SessionNames;
  chat: Chat;
  senderIsOwner: boolean;
  /** The chat is between the agent and one person. */
  direct: boolean;
  /** Another session or the host itself wrote the prompt. */
  relayed: boolean;
  subagent: boolean;
  /** The prompt is the text of a scheduled job. */
  scheduled: boolean;
  /** The session that relayed the prompt. */
  sourceKey?: string;
}

export class RuntimeProxy {
  constructor(settings: Json, state: string);
  /** It reads a few small files, since the host cannot wait here. */
  claudeArgs(args: Array<string>): Array<string>;
  /** It reads a small file for each agent, since the host cannot wait here. */
  codexArgs(hostConfig: Json, own: Array<string>, agentFolders: Array<string>): string;
  admit(run: Run, reveals: boolean): void;
  treatment(callId: string, tool: string, onCodex: boolean): Treatment;
  /** Stops listening, so that the next request of a runtime that still has its address fails. */
  close(): void;
}

export interface Scanned {
  entities?: Float64Array;
  /** Set if the model has failed on the text. */
  warning?: string;
}

/** A tool call of the recorder's. */
export interface ScriptedCall {
  name: string;
  arguments: Json;
}

/** One text of a request. */
export interface Segment {
  text: Utf16;
  part: Part;
  /** The number of its message in the history. */
  message?: number;
  /** Its message starts a turn, so a history that is cut before it loses no tool call of a later result. */
  opensTurn?: boolean;
  /** The tool call whose arguments or result it is. */
  callId?: string;
  /** The tool, for arguments. */
  tool?: string;
  /** For reasoning: the provider that signed it, and must get it back as it is. */
  signedBy?: string;
}

export type Sensitivity = "public" | "internal" | "sensitive" | "critical";

/** What the host calls a session. Each of its seams gives only some of these. */
export interface SessionNames {
  id?: string;
  key?: string;
  /** The key of the session that spawned or forked this one. */
  parentKey?: string;
}

/** What the user asked of setup. */
export interface SetupRequest {
  /** The host's configuration, with the files that it includes. */
  config: Json;
  state: string;
  /** Where a `fogclaw.config.json` may be, the likeliest first. */
  folders: Array<string>;
  undo: boolean;
  /** Turns the guardian on, with this model. */
  reviewer?: string;
  /** Turns the router on, with this model. */
  local?: string;
  /** Makes each an owner: `<channel>:<user id>`. */
  owners?: Array<string>;
}

/** A reply as its reader may see it. */
export interface ShownText {
  shown: Utf16;
  /** Its end, which may be the start of a placeholder, and belongs before the next piece. */
  waiting: Utf16;
}

/** One change for the host to make. */
export type Step =
  | { kind: "updateJob"; id: string; patch: Json }
  | { kind: "updateSession"; agent: string; key: string; patch: Json; newTranscript: boolean }
  | { kind: "writeSettings"; config: Json; journal: Json }
  | { kind: "runHost"; words: Array<string>; ifItFails: string };

/** How the details of a stored result must change. */
export interface StoredChanges {
  changes: Array<Change>;
}

/** A result's details as the host is about to store them. */
export interface StoredResult {
  callId: string;
  details: Array<Utf16>;
}

/** What stands for the start of a history. */
export interface Summary {
  /** The first message that stays. */
  firstKept: number;
  /** A message of the user's, to put before it. */
  text: string;
}

/** A call that the host is about to run. */
export interface ToolCall {
  run: Run;
  /** That of the call whose result the model will get. */
  callId?: string;
  tool: string;
  params: Json;
  /** The keys and strings of `params`, in order. JSON text would not keep a lone surrogate. */
  fields: Array<Field>;
  /** It runs a script that calls other tools. */
  codeMode?: boolean;
  /** What [`Engine::check_prompt`] said of the run. */
  reveals?: boolean;
  cwd?: string;
  /** What the tool's plugin says of it. */
  declared?: RiskLevel;
  /** The host runs this session's commands in a sandbox of its own. */
  hostSandbox?: boolean;
  /** Another copy of the guardian rules on it. */
  guardedElsewhere?: boolean;
}

/** What a tool has returned. */
export interface ToolResult {
  session: SessionNames;
  callId: string;
  tool: string;
  /** The call's, as JSON. */
  arguments: Utf16;
  cwd?: string;
  /** The texts that the model gets. */
  content: Array<Utf16>;
  /** The strings of the data that the host keeps beside them. */
  details: Array<Utf16>;
}

export class TopicRouter {
  constructor(router: Json);
  /** Gives a warning if there is no model, unless one is required. */
  loadModel(): Promise<string | null>;
  route(text: string): Promise<Routed>;
}

/** Whose recording it is, and who is to get it. */
export interface Transcription {
  /** All of `openclaw.json`. */
  hostConfig: Json;
  session: SessionNames;
  provider: string;
  baseUrl?: string;
}

/** What is left to do with a runtime's call. */
export type Treatment = "pass" | "guard" | "restoreAndGuard";

/** A turn for the host to run. */
export interface Trial {
  /** The user's own, but for what would send the request elsewhere or start a download. */
  settings: Json;
  /** The user's reference, as it is written. `None` if the host picks the model. */
  model?: string;
  /** The workspace. */
  files: Record<string, string>;
  prompt: string;
  /** What the recorder answers, in turn. */
  calls: Array<ScriptedCall>;
  /** The file that the last of them reads. The recorder then writes it back. */
  edited: string;
  /** With this replaced. */
  oldText: string;
  newText: string;
}

/** What the host is to try out. */
export interface Tryout {
  /** Each is asked whether it is there, and nothing else. */
  models: Array<string>;
  trial?: Trial;
}

/** The strings of a tool call, as the model wrote them. */
export interface WrittenCall {
  id: string;
  texts: Array<Utf16>;
}

/** Throws, with the fix, unless the runtime that the host calls `id` can be put behind the proxy. */
export function checkRuntime(id: string | undefined | null, hostConfig: Json): void;

export function classifyRisk(tool: string, params: Json, options: Json): CallRisk;

export function diagnose(facts: Facts): Promise<Report>;

/** The start, the end and the index of each stand-in in `text`. `stand_ins` has them in a row, with these `lengths`. */
export function findStandIns(text: string, standIns: string, lengths: Uint32Array): Float64Array;

export function finishUninstall(state: string, deleteStore: boolean): string;

export function forget(state: string, key?: string | undefined | null): number;

export function inOwnRuntime(config: Json, agent: string | undefined | null, model: string): ModelName | null;

export function isSwitchedOn(config: Json): boolean;

export function keepSetupJournal(state: string, journal: Json): void;

export function labelName(index: number): string | null;

export function loadConfig(settings: Json): Json;

/** The value of `NO_PROXY` for a runtime. */
export function noProxy(): string;

export function overlayConfig(written: Json, before: Json, after: Json): Json;

export function planDoctor(config: Json): Tryout;

export function planUninstall(installation: Installation): Removal;

/** The real models behind the references that have our prefix. */
export function prefixedModels(config: Json): Array<string>;

export function proposeSetup(request: SetupRequest): Proposal;

/** `spans` has the start, the end and the index in `labels` of each entity. */
export function redact(
  text: string,
  spans: Float64Array | undefined | null,
  labels: Array<string>,
  strategy: Json,
): Redaction;

export function reviewToolCall(call: Json, reviewer: Json): Promise<CallReview>;

export function routeModel(text: string, router: Json): Route;

export function runCommand(words: Array<string>): number;

export function runInHost(words: Array<string>, state: string, settings: Json): Outcome;

/** What a runtime's system prompt must hold. */
export function sessionLine(sessionId: string): string;

export function unprotectedCall(model: string): string;
