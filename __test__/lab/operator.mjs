// A connection to the gateway as its owner: chat, RPC and approvals.
import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `look` returns something. */
export async function until(look, what, ms = 120_000) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export class Operator {
  events = [];
  /** Every approval that was asked for. `answer` is what the owner says to the next ones. */
  approvals = [];
  answer = "deny";
  #pending = new Map();
  #socket;

  static async connect(port, { approves = true } = {}) {
    const operator = new Operator();
    operator.#socket = new WebSocket(`ws://127.0.0.1:${port}`);
    operator.#socket.addEventListener("message", ({ data }) => operator.#receive(JSON.parse(data)));
    operator.#socket.addEventListener("close", () => operator.#pending.forEach((settle) => settle(operator.#closed)));
    await operator.event(({ event }) => event === "connect.challenge");
    const hello = await operator.call("connect", {
      minProtocol: 3,
      maxProtocol: 9,
      role: "operator",
      caps: approves ? ["plugin-approvals"] : [],
      scopes: ["operator.admin", "operator.read", "operator.write", "operator.approvals"],
      client: { id: "gateway-client", version: "lab", platform: "linux", mode: "backend" },
      auth: { token: "lab-token" },
    });
    if (hello.error) throw new Error(JSON.stringify(hello.error));
    return operator;
  }

  #closed = { error: { message: "gateway connection closed" } };

  #receive(frame) {
    if (frame.type !== "event") {
      this.#pending.get(frame.id)?.(frame.ok ? frame.payload : { error: frame.error });
      return void this.#pending.delete(frame.id);
    }
    this.events.push({ ...frame, receivedAt: performance.now() });
    if (frame.event === "plugin.approval.requested") {
      this.approvals.push(frame.payload.request);
      void this.call("plugin.approval.resolve", { id: frame.payload.id, decision: this.answer });
    }
  }

  call(method, params = {}) {
    if (this.#socket.readyState !== WebSocket.OPEN) return Promise.resolve(this.#closed);
    const id = crypto.randomUUID();
    this.#socket.send(JSON.stringify({ type: "req", id, method, params }));
    return new Promise((settle) => this.#pending.set(id, settle));
  }

  event(test) {
    return until(() => this.events.find(test) ?? (this.#socket.readyState === WebSocket.CLOSED && {}), "an event");
  }

  send(message, session) {
    return this.call("chat.send", {
      sessionKey: session.startsWith("agent:") ? session : `agent:main:${session}`,
      message,
      idempotencyKey: crypto.randomUUID(),
    });
  }

  async chat(message, session) {
    const sent = await this.send(message, session);
    if (sent.error) return { state: "rejected", text: sent.error.message };
    const mine = ({ event, payload }) => event === "chat" && payload.runId === sent.runId;
    const { payload = {} } = await this.event(
      (frame) => mine(frame) && ["final", "error", "aborted"].includes(frame.payload.state),
    );
    const text = payload.errorMessage ?? payload.message?.content?.map?.((block) => block.text).join("");
    return { state: payload.state ?? "lost", text, frames: this.events.filter(mine) };
  }

  close() {
    this.#socket.close();
  }
}
