// `node benches/names.mjs FILE MODEL…`: the share of names that are hidden when a tool returns each text.
// FILE has JSON lines with a `text` and its `spans`, each with `start`, `end` and `label`. A MODEL may be "none".
import { jsonLines, Session } from "../__test__/fixtures.mjs";
import { fail } from "../scripts/run.mjs";

const [file, ...models] = process.argv.slice(2);
if (models.length === 0) fail("usage: node benches/names.mjs FILE MODEL…");

/** @param {string} text @returns {string[]} */
const wordsOf = (text) => text.match(/\p{L}{2,}/gu) ?? [];

const table = {};
for (const model of models) {
  const settings = { model, ner: { required: model !== "none" } };
  await new Session(settings).result("Ask Priya Müller");
  let [names, hidden, others, lost, ms] = [0, 0, 0, 0, 0];
  for (const { text, spans } of jsonLines(file)) {
    // A store of its own, so that no name is known from another text.
    const session = new Session(settings);
    await session.result("ok");
    const before = performance.now();
    const left = wordsOf(await session.result(text));
    ms += performance.now() - before;
    const take = (word) => left.includes(word) && left.splice(left.indexOf(word), 1);
    const unlabelled = spans.reduce(
      (rest, { start, end }) => rest.slice(0, start) + " ".repeat(end - start) + rest.slice(end),
      text,
    );
    for (const word of wordsOf(unlabelled)) [others, lost] = [others + 1, lost + Number(!take(word))];
    for (const { start, end } of spans.filter(({ label }) => label === "PERSON")) {
      const shown = wordsOf(text.slice(start, end)).filter(take);
      [names, hidden] = [names + 1, hidden + Number(shown.length === 0)];
      if (process.env.MISSES && shown.length > 0)
        console.log(JSON.stringify(text.slice(Math.max(0, start - 30), end + 30)), shown);
    }
  }
  table[model] = {
    names,
    "hidden, %": +((100 * hidden) / names).toFixed(1),
    "other words hidden, %": +((100 * lost) / others).toFixed(2),
    ms: Math.round(ms),
  };
}
console.table(table);
