// `node benches/topics.mjs FILE [MODEL]`: the share of each kind of message that the router keeps local, and its time.
// FILE has JSON lines with a `text`. Rows whose other members are the same are one kind.
import fs from "node:fs";
import { routeModel, Router } from "../dist/index.js";
import { fail } from "../scripts/run.mjs";

const SHORT = 120;
const [file, topicModel] = process.argv.slice(2);
if (!file) fail("usage: node benches/topics.mjs FILE [MODEL]");

const settings = { local: "local/a", cloud: "cloud/b", topicModel, required: true };
const [router, started] = [new Router(settings), performance.now()];
await router.initialize();
console.log(`Ready after ${Math.round(performance.now() - started)} ms`);

const [kinds, times] = [{}, []];
for (const line of fs.readFileSync(file, "utf8").trim().split("\n")) {
  const { text, ...rest } = JSON.parse(line);
  const before = performance.now();
  const { route } = await router.route(text);
  if (text.length <= SHORT) times.push(performance.now() - before);
  const kind = (kinds[Object.values(rest).join(" ")] ??= { messages: 0, rules: 0, model: 0 });
  kind.messages++;
  kind.rules += Number(routeModel(text, settings).route === "local");
  kind.model += Number(route === "local");
}
const share = (count, all) => Number(((100 * count) / all).toFixed(1));
const row = ({ messages, rules, model }) => ({
  messages,
  "rules, %": share(rules, messages),
  "with the model, %": share(model, messages),
});
console.table(Object.fromEntries(Object.entries(kinds).map(([name, kind]) => [name, row(kind)])));
times.sort((a, b) => a - b);
const [median, slow] = [0.5, 0.95].map((part) => times[Math.floor(times.length * part)]?.toFixed(1));
console.log(`Up to ${SHORT} characters: ${median} ms in the median, ${slow} ms at the 95th percentile`);
