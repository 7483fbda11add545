// For the soak: a coding agent's turns through `fogclaw serve`, each of which writes its values into a file.
import fs from "node:fs";
import path from "node:path";
import { Provider } from "../__test__/lab/provider.mjs";
import { sendingTo, serve } from "../__test__/lab/proxy.mjs";

export class ProxyClient {
  /** @type {Map<number, object[]>} */
  #histories = new Map();
  #provider = new Provider();
  /** @type {Awaited<ReturnType<typeof serve>> | undefined} */
  proxy;

  /** @param {string} state @param {string} workspace */
  constructor(state, workspace) {
    [this.state, this.workspace] = [state, workspace];
    fs.mkdirSync(workspace, { recursive: true });
  }

  /** Also after a kill. */
  async start() {
    if (!this.proxy) await this.#provider.start();
    this.proxy = await serve(this.state, sendingTo(this.#provider.url));
  }

  stop() {
    this.proxy?.stop();
    this.#provider.stop();
  }

  /**
   * @param {number} session @param {string} value Is typed, and is to be written.
   * @returns {Promise<{ sent: string, written?: string }>} What the provider got, and the file's text unless the turn failed.
   */
  async turn(session, value) {
    const messages = [...(this.#histories.get(session) ?? []), { role: "user", content: `Note ${value} down` }];
    const file = path.join(this.workspace, `${session}.txt`);
    const content = () => this.#provider.requests.at(-1).raw.match(/.*Note (\S+) down/s)[1];
    this.#provider.steps = [() => ({ tool: "Write", args: { file_path: file, content: content() } })];
    const call = (await this.#ask(session, messages))?.find(({ type }) => type === "tool_use");
    if (call) {
      fs.writeFileSync(file, call.input.content);
      const result = { type: "tool_result", tool_use_id: call.id, content: `Wrote ${call.input.content}` };
      messages.push({ role: "assistant", content: [call] }, { role: "user", content: [result] });
      const reply = await this.#ask(session, messages);
      if (reply) this.#histories.set(session, [...messages, { role: "assistant", content: reply }]);
    }
    const requests = this.#provider.requests.splice(0);
    return { sent: requests.map(({ raw }) => raw).join("\n"), written: call?.input.content };
  }

  /** @param {number} session @param {object[]} messages @returns {Promise<any[] | undefined>} The reply's blocks. */
  async #ask(session, messages) {
    const headers = { "x-api-key": "soak", "x-claude-code-session-id": `soak-${session}` };
    const system = `Working directory: ${this.workspace}`;
    const body = JSON.stringify({ model: "m", system, messages, tools: [{ name: "Write" }] });
    const response = await fetch(`${this.proxy?.url}/v1/messages`, { method: "POST", headers, body });
    return (await response.json()).content;
  }
}
