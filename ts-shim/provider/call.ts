// One model call: the engine prepares the request, the real model is called, and the engine restores the reply.
import { type Engine, type FinishedReply, type Prepared, type Request } from "../addon.js";
import { headless, runs, sessionOfCall } from "../plugin/runs.js";
import { gather, mapStrings } from "../plugin/strings.js";
import { endingOnFailure } from "./local-failure.js";
import { hostModels } from "./models.js";
import { forgetModel, realModel, type Place } from "./real-model.js";
import { blankReply, relabelled, restored, withNotice, withText } from "./reply.js";
import { isAwaited, isSideQuestion, segmentsOf } from "./request.js";
import type { Context, Model, Options, Stream, StreamFn } from "./stream.js";
import { keepWaiting, switchedTransport } from "./switched.js";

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
  const about = await describeCall(call);
  const { session, run, cwd } = about;

  async function prepare(context: Context, unchecked?: boolean): Promise<[Prepared, Context]> {
    const { segments, attachments, rebuild } = segmentsOf(context);
    const overhead = JSON.stringify(context.tools ?? []).length;
    const stopWaiting = await keepWaiting(options);
    const request = { ...about, unchecked, segments, attachments, overhead };
    const prepared = await Promise.resolve()
      .then(() => engine.prepareRequest(request, hostModels(place, options.signal)))
      .finally(stopWaiting);
    return [prepared, rebuild(prepared)];
  }
  const [prepared, context] = await prepare(call.context, about.unchecked);
  if (run && prepared.reveals !== undefined) runs.set(session.id, { run, reveals: prepared.reveals, cwd });

  const onSameModel = async (further: Context): Promise<Context | undefined> => {
    const [{ model, failure, ending }, sent] = await prepare(further);
    return model === prepared.model && !failure && !ending ? sent : undefined;
  };
  // The host adds the session's id, for the provider's cache, only to a transport of its own choosing.
  const inSession = isSideQuestion(call.context) || options.requestId?.includes(":compaction:");
  const own = guardSideDoors(inSession ? { sessionId: session.id, ...options } : options, onSameModel);
  let stream = prepared.ending
    ? ownReply(prepared.ending, asked)
    : prepared.model === nameOf(asked) && !prepared.failure
      ? await call.transport(asked, context, own)
      : relabelled(sendElsewhere(prepared, { ...call, context }), asked);
  if (prepared.whenDown) stream = endingOnFailure(stream, prepared.whenDown, asked, options);

  // A summary keeps its placeholders, and a title may be shown to anyone.
  if (!options.sessionId && !isSideQuestion(call.context)) return stream;
  const reveals = runs.get(options.sessionId ?? session.key)?.reveals ?? false;
  const restore = (text: string, unfinished: boolean): ReturnType<Engine["restoreReply"]> =>
    engine.restoreReply({ session, text, reveals, unfinished });
  return recorded(engine, { session, model: prepared.model }, restored(stream, restore), prepared.notice);
}

async function describeCall({ place, model, context, options }: Call): Promise<Omit<Request, "segments">> {
  const session = await sessionOfCall(options, isAwaited(context));
  const known = runs.get(options.sessionId);
  // Whoever started `agent exec` has the machine. Of any other run that no hook has announced, nothing is known.
  const unannounced = {
    session,
    chat: {},
    senderIsOwner: headless,
    direct: headless,
    relayed: !headless,
    subagent: false,
    scheduled: false,
  };
  return {
    session,
    model: nameOf(model),
    baseUrl: model.baseUrl,
    run: options.sessionId === undefined ? undefined : (known?.run ?? unannounced),
    unchecked: headless && !known,
    cwd: known?.cwd ?? runs.get(session.id)?.cwd ?? place.workspaceDir,
  };
}

async function* ownReply(text: string, model: Model): Stream {
  yield* withText({ type: "done", reason: "stop", message: blankReply(model, "stop") }, text);
}

async function* sendElsewhere({ model, failure }: Prepared, { place, context, options }: Call): Stream {
  if (failure) throw new Error(failure);
  const real = await realModel(model, place);
  const stopWaiting = await keepWaiting(options);
  try {
    for await (const event of await switchedTransport(real, place)(real.model, context, options)) {
      if (event.error) forgetModel(model, place);
      yield event;
    }
  } finally {
    stopWaiting();
  }
}

/** Shows the engine the finished reply, before the host masks and stores it. */
async function* recorded(
  engine: Engine,
  author: Pick<FinishedReply, "session" | "model">,
  stream: Stream,
  notice: string | undefined,
): Stream {
  for await (const event of stream) {
    const noticed = notice === undefined ? undefined : withNotice(event, notice);
    if (event.message) {
      const calls = event.message.content
        .filter(({ type }) => type === "toolCall")
        .map((block) => ({ id: String(block.id), texts: gather((visit) => mapStrings(block.arguments, visit)).texts }));
      const texts = event.message.content.flatMap((block) => block.text ?? []);
      // A failure to store it fails the next step.
      engine.recordReply({ ...author, texts, calls, noticeShown: noticed !== undefined }).catch(() => {});
    }
    yield* noticed ?? [event];
  }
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
