// Memory search with a cloud embedder, by what that received.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Lab, protectedBy, searched } from "../lab/lab.mjs";
import { Provider } from "../lab/provider.mjs";

const [EMAIL, SSN] = ["ann@example.org", "219-09-9999"];

let lab, embedder;
before(async () => {
  embedder = await new Provider().start();
  const search = { provider: "openai", remote: { baseUrl: `${embedder.url}/v1`, apiKey: "mock" } };
  lab = await Lab.create("embedder", protectedBy(), { memory: { search } });
  lab.write("memory/people.md", `The plumber is at ${EMAIL}\n`);
  lab.copyPlugin();
});
after(async () => {
  await lab.close();
  embedder.stop();
});

function assertHidden(expected) {
  const sent = JSON.stringify(embedder.requests.splice(0).map(({ body }) => body.input));
  assert.match(sent, expected);
  assert.ok(!sent.includes(EMAIL) && !sent.includes(SSN));
}

test("`openclaw memory index` sends placeholders", async () => {
  await lab.cli("memory", "index", "--force");
  assertHidden(/plumber is at \[EMAIL_\w+\]/);
});

test("so does a search in the gateway, whose first turn comes after the plugins have been loaded again", async () => {
  await lab.start();
  await lab.reload({
    ...protectedBy({ revealToOwner: false }),
    models: { providers: { openai: { agentRuntime: { id: "openclaw" } } } },
  });
  await lab.turn("Search", "search", searched("memory_search", { query: `Who is ${SSN}?` }));
  assertHidden(/Who is \[SSN_\w+\]/);
});
