// One model call: route it, redact the request, call the real model, reveal the reply.
import { addon, plain, type Engine, type Routing, type SessionNames } from "../addon.js";
import { rememberCalls, unmasked } from "../plugin/masks.js";
import { headless, runs, sessionOfCall } from "../plugin/runs.js";
import { complete } from "./complete.js";
import { endingOnFailure } from "./local-failure.js";
import { forgetModel, realModel, type Place } from "./real-model.js";
import { relabelled, revealed, withNotice, type Revealer } from "./reply.js";
import { isAwaited, isSideQuestion, lastPrompt, textsOf } from "./request.js";
import { shortened } from "./shorten.js";
import type { Context, Model, Options, Stream, StreamFn } from "./stream.js";
import { patiently, switchedTransport } from "./switched.js";

export interface Call {
  place: Place;
  /** The real model that the host asked for. */
  model: Model;
  /** Calls that model. */
  transport: StreamFn;
  context: Context;
  options: Options;
}

export const nameOf = ({ provider, id }: Model): string => `${provider}/${id}`;

/** Resolves once the transport has been called, since the host then looks at what that did with its options. */
export async function callModel(engine: Engine, call: Call): Promise<Stream> {
  const { place, model: asked, options } = call;
  const session = await sessionOfCall(options, isAwaited(call.context));
  if (headless && options.sessionId) await admitHeadless(engine, options.sessionId, call);
  const known = runs.get(options.sessionId);
  const cwd = known?.cwd ?? runs.get(session.id)?.cwd ?? place.workspaceDir;

  const route = async (masked: Context): Promise<[Routing, Context]> => {
    const request = await unmasked(engine, session, cwd, masked);
    const { texts = [], notes = [], rebuild } = engine.routes ? textsOf(request, asked) : {};
    const about = { session, model: nameOf(asked), turn: options.sessionId !== undefined, cwd };
    const routed = await engine.route(
      plain({ ...about, parts: notes.map(({ part }) => part), calls: notes.map((note) => note.call) }),
      texts,
    );
    return [routed.routing, rebuild && routed.texts.some((text) => text !== null) ? rebuild(routed.texts) : request];
  };
  const [routing, context] = await route(call.context);

  const outgoing = async (request: Context, model: Model): Promise<Context> => {
    if (routing.asItIs) engine.checkLocal(routing.model, model.baseUrl);
    const { texts, notes, rebuild } = textsOf(request, model);
    const parts = notes.map(({ part }) => part);
    const sent = rebuild(await engine.redactRequest(session, routing.model, texts, parts));
    const guided = [sent.systemPrompt, addon.GUIDANCE].filter(Boolean).join("\n\n");
    return routing.asItIs ? sent : { ...sent, systemPrompt: guided };
  };
  const alsoOutgoing = async (request: Context): Promise<Context | undefined> => {
    const [again, screened] = await route(request);
    return again.model === routing.model ? outgoing(screened, asked) : undefined;
  };

  // The host adds the session's id, for the provider's cache, only to a transport of its own choosing.
  const inSession = isSideQuestion(context) || options.requestId?.includes(":compaction:");
  const own = guardSideDoors(inSession ? { sessionId: session.id, ...options } : options, alsoOutgoing);
  const stream =
    routing.model === nameOf(asked)
      ? await call.transport(asked, await outgoing(context, asked), own)
      : relabelled(
          patiently(
            sendElsewhere(routing, call, (model) => outgoing(context, model)),
            options,
          ),
          asked,
        );
  const answered = routing.whenDown ? endingOnFailure(stream, routing.whenDown, asked, options) : stream;
  const revealer = revealerFor(engine, session, call);
  const reply = revealer ? revealed(rememberCalls(engine, session, answered), revealer) : answered;
  const read = known !== undefined && !known.run.subagent && !known.run.scheduled;
  return routing.notice && read ? withNotice(reply, routing.notice, () => engine.markTold(session)) : reply;
}

async function* sendElsewhere(
  { model: target, asItIs }: Routing,
  { place, options }: Call,
  outgoing: (model: Model) => Promise<Context>,
): Stream {
  const real = await realModel(target, place);
  const summarise = async (instructions: string, text: string, maxTokens: number): Promise<string> =>
    (await complete(target, place, [instructions, text], { signal: options.signal, maxTokens })).text;
  const whole = await outgoing(real.model);
  const context = asItIs ? await shortened(whole, real.model, summarise) : whole;
  for await (const event of await switchedTransport(real, place)(real.model, context, options)) {
    if (event.error) forgetModel(target, place);
    yield event;
  }
}

/** Does what `before_agent_run` would have done. */
async function admitHeadless(engine: Engine, id: string, { context, place }: Call): Promise<void> {
  if (runs.get(id)) return;
  const run = { session: { id }, chat: {}, senderIsOwner: true, direct: true, relayed: false, subagent: false };
  const { refusal, reveals } = await engine.admit(run, lastPrompt(context));
  if (refusal) throw new Error(refusal);
  engine.hear(run, id, lastPrompt(context));
  runs.set(id, { run, reveals, wrapped: true, cwd: place.workspaceDir });
}

/** Only a reply is revealed. A summary keeps its placeholders, and a title may be shown to anyone. */
function revealerFor(engine: Engine, session: SessionNames, { context, options }: Call): Revealer | undefined {
  if (!options.sessionId && !isSideQuestion(context)) return undefined;
  const toOwner = runs.get(options.sessionId ?? session.key)?.reveals ?? false;
  return {
    piece: (text) => engine.revealPiece(session, text, toOwner),
    whole: (text) => engine.reveal(session, text, toOwner),
  };
}

/**
 * A provider can also get text through its options: the context with media loaded, and messages sent in mid-reply.
 * `outgoing` gives nothing for text that belongs on another model.
 */
function guardSideDoors(options: Options, outgoing: (request: Context) => Promise<Context | undefined>): Options {
  const guarded = { ...options };
  const handoff = Object.getOwnPropertySymbols(options).find((key) => key.description === "providerContextHandoff");
  if (handoff) {
    guarded[handoff] = async () =>
      (await outgoing(await (options[handoff] as () => Promise<Context>)())) ??
      Promise.reject(new Error("The session went local"));
  }
  if (options.onActiveResponse) {
    guarded.onActiveResponse = (control) =>
      options.onActiveResponse?.({
        ...control,
        async steer(messages) {
          const sent = await outgoing({ messages: [...messages] });
          return sent !== undefined && control.steer(sent.messages);
        },
      });
  }
  return guarded;
}
