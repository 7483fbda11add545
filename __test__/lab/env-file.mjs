// A .env file with each kind of value that OpenClaw masks in a way of its own.
export const SECRETS = ["t7Qm2xFakeNotLive8Lw41aUe", "Wren7Tide", "s3cr3tPa55", "Qe8$&wrenTide$1"];
export const ENV = `PORT=3000
PAYMENTS_KEY=${SECRETS[0]}
DB_PASSWORD=${SECRETS[1]}
DATABASE_URL=postgres://app:${SECRETS[2]}@localhost/app
SMTP_PASSWORD='${SECRETS[3]}'
`;
export const EDITED = ENV.replace("3000", "8080");

/** The secrets of which `text` has the start, as one of the host's stubs would. */
export const secretsIn = (text) => SECRETS.filter((secret) => text.includes(secret.slice(0, 6)));

/** The text of the last tool result in a request, of OpenAI's format or Anthropic's. */
export function lastResult({ body }) {
  const results = body.messages.flatMap((message) =>
    message.role === "tool" ? [message] : [message.content].flat().filter((block) => block?.type === "tool_result"),
  );
  const { content } = results.at(-1);
  return typeof content === "string" ? content : content.map(({ text }) => text).join("");
}

/** The same two steps in code mode, which OpenClaw gives to the larger models. */
export const readInScript = (path) => ({ tool: "exec", args: { code: `return read(${JSON.stringify({ path })})` } });
export const readByScript = (request) => JSON.parse(lastResult(request)).value.content;
export const changePortInScript = (path) => (request) => {
  const content = readByScript(request).replace("3000", "8080");
  return { tool: "exec", args: { code: `await write(${JSON.stringify({ path, content })})` } };
};

/** The step of a model that has read the file, and writes it back with another port. */
export const changePort = (path) => (request) => ({
  tool: "write",
  args: { path, content: lastResult(request).replace("3000", "8080") },
});
