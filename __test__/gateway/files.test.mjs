// Files as people have them, judged by what the provider and the channel received.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { DOCUMENTS, textIn, withOcr } from "../fixtures.mjs";
import { Lab, protectedBy, resultIn } from "../lab/lab.mjs";
import { until } from "../lab/operator.mjs";
import { startTelegram } from "../lab/telegram.mjs";

const DONE = { text: "done" };
const exec = (command) => ({ tool: "exec", args: { command } });
const read = (file, more) => ({ tool: "read", args: { path: file, ...more } });
/** Each has values of its own, since one that was hidden once is known from then on. */
const table = (n) =>
  `desk,ssn,password\n${[1, 2, 3].map((row) => `d${row},5362281${n}${row},wrenTide${n}${row}\n`).join("")}`;

let lab, telegram;
before(async () => {
  telegram = await startTelegram();
  const settings = protectedBy({ ...withOcr(), router: { enabled: true, local: "local/small" } });
  lab = await Lab.create("files", telegram.config, settings, {
    channels: { telegram: { network: { dangerouslyAllowPrivateNetwork: true } } },
    models: {
      providers: { openai: { baseUrl: "@CLOUD@", apiKey: "k", models: [], request: { allowPrivateNetwork: true } } },
    },
    tools: { media: { models: [{ provider: "openai", model: "whisper-1", capabilities: ["audio"] }] } },
  });
  fs.cpSync(DOCUMENTS, lab.workspace, { recursive: true });
  lab.copyPlugin();
  await lab.start();
});
after(async () => {
  await lab.close();
  telegram.close();
});

test("no slice of a table, and no UTF-16 file, takes an SSN or a password to the provider", async () => {
  const steps = [
    read("t0/a.csv", { offset: 3 }),
    exec("tail -n 2 t1/a.csv"),
    exec("cut -d, -f2,3 t2/a.csv | sort | head -3"),
    exec("grep d2 t3/a.csv"),
    exec("grep -r d2 t4"),
    read("t5/a.csv"),
    exec("cat t6/a.csv"),
  ];
  for (const n of steps.keys())
    lab.write(`t${n}/a.csv`, n < 5 ? table(n) : Buffer.from(`\uFEFF${table(n)}`, "utf16le"));
  const turn = await lab.turn("Look", "slices", ...steps, DONE);
  assert.equal(turn.steps.length, steps.length + 1);
  for (const step of turn.steps.slice(1)) assert.match(resultIn(step), /\[SSN_\d+],\[SECRET_\d+]/);
  assert.doesNotMatch(turn.cloud.replaceAll(/\\+(u00|x)00/g, ""), /5362281|wrenTide/);
});

test("a document that the agent reads comes as its text", async () => {
  const turn = await lab.turn("Look", "documents", read("slides.pptx"), read("mail.eml"), DONE);
  for (const step of turn.steps.slice(1)) assert.match(resultIn(step), /lease starts in spring.*\[CREDIT_CARD_1]/);
  assert.doesNotMatch(turn.cloud, /reyes|8170|4242 4242/);
});

test("a photo and a screenshot reach the provider painted over, and without metadata", async () => {
  const turn = await lab.turn("Look", "pictures", read("photo.jpg"), read("screen.png"), DONE);
  const urls = JSON.stringify(turn.steps.at(-1).body).matchAll(/data:image\/\w+;base64,([^"]+)/g);
  const pictures = Array.from(urls, ([, data]) => Buffer.from(data, "base64"));
  assert.equal(pictures.length, 2);
  for (const [n, picture] of pictures.entries()) {
    fs.writeFileSync(path.join(lab.dir, `sent-${n}`), picture);
    assert.ok(!picture.includes("Exif") && !picture.includes("Marta"));
    const text = textIn(picture);
    assert.match(text, /lease starts in spring/);
    assert.doesNotMatch(text, /reyes|536|8170|4242|wrenTide/);
  }
});

test("an upload of a .env file waits for the owner, and without their yes does not run", async () => {
  lab.write(".env", "DB_PASSWORD=kilnMarsh77Quay\n");
  // The port of a model server counts as another machine.
  const upload = exec(`curl -T .env http://127.0.0.1:${lab.local.port}/page`);
  const turn = await lab.turn("Send it", "upload", upload, DONE);
  assert.match(lab.owner.approvals.at(-1).description, /a secret from \.env/);
  assert.match(resultIn(turn.steps.at(-1)), /did not run/);
  assert.deepEqual(turn.localRequests, []);
});

test("a reply takes a private file to the owner, and to nobody else", async () => {
  for (const [chat, isSent] of [
    [telegram.group, false],
    [telegram.chat, true],
  ]) {
    telegram.sent.length = 0;
    lab.cloud.script({ text: `Here\nMEDIA:${path.join(lab.workspace, "letter.pdf")}` });
    telegram.say("Send the letter", chat);
    const sent = await until(
      () => telegram.sent.find(({ form, text }) => form ?? text?.includes("withheld")),
      "the reply",
    );
    assert.equal(Boolean(sent.form?.includes("%PDF")), isSent);
  }
});

test("a voice note goes to a cloud service, but not once its session is local", async () => {
  const transcribes = async (model) => {
    const answers = () => model.requests.filter(({ body }) => body.tools?.length).length;
    const earlier = answers();
    lab.cloud.requests = lab.cloud.requests.filter(({ body }) => body.tools);
    telegram.speak();
    await until(() => answers() > earlier, "the turn");
    return lab.cloud.requests.some((request) => request.path.includes("/audio/"));
  };
  assert.equal(await transcribes(lab.cloud), true);
  telegram.say("My patient has a new diagnosis");
  await until(() => telegram.sent.some(({ text }) => text?.includes("ok from local")), "the local model");
  assert.equal(await transcribes(lab.local), false);
});
