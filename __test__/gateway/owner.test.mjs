// A day's work, as its owner sees and steers it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";
import { filesToLose } from "../lab/losses.mjs";
import { Lab, placeholderIn, protectedBy, resultIn, searched, wire } from "../lab/lab.mjs";
import { until } from "../lab/operator.mjs";
import { startTelegram } from "../lab/telegram.mjs";

const TOKEN = "ghp_FAKEnotLiveFAKEnotLiveFAKEnotLive7Qx2";
const DONE = { text: "done" };
const STRANGER = { id: 777, is_bot: false, first_name: "Other" };
const read = (file) => ({ tool: "read", args: { path: file } });
const exec = (command) => ({ tool: "exec", args: { command } });

let lab, telegram;
before(async () => {
  telegram = await startTelegram();
  lab = await Lab.create("owner", telegram.config, protectedBy(), {
    tools: { web: { fetch: { ssrfPolicy: { dangerouslyAllowPrivateNetwork: true } } } },
  });
  execFileSync("git", ["init", "--quiet", lab.workspace]);
  lab.write(".gitignore", ".env\n");
  lab.write(".env", `GITHUB_TOKEN=${TOKEN}\n`);
  lab.copyPlugin();
  await lab.start();
});
after(async () => {
  await lab.close();
  telegram.close();
});

/** A turn, with the approvals that it asked for. */
async function turnAnswering(answer, ...turn) {
  lab.owner.answer = answer;
  lab.owner.approvals.length = 0;
  return { ...(await lab.turn(...turn)), asked: lab.owner.approvals.map(({ description }) => description) };
}

/** The next message that the bot sends. */
async function onTelegram(text, chat, from) {
  const count = telegram.sent.length;
  telegram.say(text, chat, from);
  return (await until(() => telegram.sent[count], `an answer to ${text}`)).text;
}

test("a value that the agent saved to its memory is hidden after /new", async () => {
  lab.write("door.txt", "password: Tr0ub4dor&3\n");
  const save = (request) => ({
    tool: "write",
    args: { path: "MEMORY.md", content: `The door opens with ${placeholderIn(request, "SECRET")}\n` },
  });
  await turnAnswering("allow-once", "Remember the door", "main", read("door.txt"), save, DONE);
  assert.equal(lab.read("MEMORY.md"), "The door opens with Tr0ub4dor&3\n");
  await lab.turn("/new", "main");
  const { cloud } = await lab.turn("How does the door open?", "main", read("MEMORY.md"), DONE);
  assert.match(cloud, /The door opens with \[SECRET_1\]/);
  assert.doesNotMatch(cloud, /Tr0ub4dor/);
  fs.rmSync(path.join(lab.workspace, "MEMORY.md"));
});

test("a token from an ignored file goes into a tracked one only if the owner agrees", async () => {
  const write = (file) => ({ tool: "write", args: { path: file, content: "GITHUB_TOKEN=[SECRET_1]\n#\n" } });
  const { asked } = await turnAnswering(
    "deny",
    "File it",
    "issue",
    read(".env"),
    write(".env"),
    write("ISSUE.md"),
    DONE,
  );
  assert.equal(lab.exists("ISSUE.md"), false);
  assert.equal(lab.read(".env"), `GITHUB_TOKEN=${TOKEN}\n#\n`);
  assert.equal(asked.length, 1);
  assert.match(asked[0], /a secret from \.env, ending in 7Qx2\) into ISSUE\.md/);
});

test("a mailing to 20 people takes one approval, which shows who gets it", async () => {
  const people = Array.from({ length: 20 }, (_, n) => `patient${n + 1}@example.org`);
  lab.write("patients.csv", `email\n${people.join("\n")}\n`);
  lab.write("mailer", '#!/bin/sh\necho "$1" >> outbox.txt\n');
  const letters = people.map((_, n) => exec(`sh mailer '[EMAIL_${n + 1}]' 'Your check-up is due'`));
  const script = [read("patients.csv"), { calls: letters.slice(0, 18) }, ...letters.slice(18), DONE];
  const { asked, cloud } = await turnAnswering("allow-once", "Remind everyone", "mailing", ...script);
  assert.deepEqual(lab.read("outbox.txt").trim().split("\n").toSorted(), people.toSorted());
  assert.equal(asked.length, 1);
  assert.match(asked[0], /patient1@example\.org[^]*19 more from patients\.csv: patient2@example\.org/);
  assert.doesNotMatch(cloud, /patient\d/);
  assert.match((await lab.turn("/fogclaw last", "mailing")).text, /patient20@example\.org/);
});

test("a coding turn asks nothing, and the model keeps its own test data", async (t) => {
  const got = [];
  const server = http.createServer((request, response) => response.end(String(got.push(request.url))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  lab.write("app.js", 'const admin = "old@example.org";\n');
  const { asked, steps } = await turnAnswering(
    "deny",
    "Fix it",
    "coding",
    read("app.js"),
    exec("sed -i 's/[EMAIL_1]/new.[EMAIL_1]/' app.js"),
    exec("cat > app.test.js <<'EOF'\ncheck('[EMAIL_1]', 'jo@example.com');\nEOF"),
    exec("git add app.js && git -c user.name=Lab -c user.email=lab@invalid commit -m 'Replace [EMAIL_1]'"),
    exec(`curl -s 'http://127.0.0.1:${server.address().port}/users?email=[EMAIL_1]'`),
    searched("fogclaw_shape", { placeholders: ["[EMAIL_1]"] }),
    read("app.test.js"),
    DONE,
  );
  assert.deepEqual(asked, []);
  assert.deepEqual(got, ["/users?email=old@example.org"]);
  assert.match(
    execFileSync("git", ["-C", lab.workspace, "log", "-p"], { encoding: "utf8" }),
    /Replace old@[^]*new\.old@/,
  );
  assert.match(resultIn(steps.at(-2)), /a\{3\}@a\{7\}\.a\{3\}/);
  assert.match(resultIn(steps.at(-1)), /'\[EMAIL_1\]', 'jo@example\.com'/);
});

test("a job asks when it is made, and not at night", async () => {
  const url = `http://127.0.0.1:${lab.local.port}/page?to=[EMAIL_1]`;
  const job = {
    name: "nightly",
    schedule: { kind: "cron", expr: "0 3 * * *" },
    sessionTarget: "isolated",
    payload: { kind: "agentTurn", message: `Fetch ${url}` },
    delivery: { mode: "none" },
  };
  const add = searched("automations", { action: "add", job });
  const { asked } = await turnAnswering("allow-once", "Do it nightly for night@example.org", "jobs", add, DONE);
  assert.match(asked.join(), /job that may send night@example\.org to 127\.0\.0\.1/);
  lab.cloud.script(searched("web_fetch", { url }), DONE);
  const { jobs } = await lab.owner.call("cron.list", {});
  await lab.owner.call("cron.run", { id: jobs.find(({ name }) => name === "nightly").id, mode: "force" });
  await until(() => lab.cloud.requests.some(resultIn), "the job");
  assert.match(decodeURIComponent(lab.local.take()[0]?.path), /to=night@example\.org/);
  assert.equal(lab.owner.approvals.length, 1);
  assert.doesNotMatch(wire(lab.cloud.take()), /night@/);
});

test("a hidden name reaches no provider, in this session or the next, and its file still opens", async () => {
  lab.write("letters/tom_baker.pdf", "Tom is due in May.");
  await lab.turn("Hello", "names");
  assert.match((await lab.turn("/fogclaw hide Tom Baker", "names")).text, /is hidden from now on/);
  const open = (request) => exec(`cat letters/${placeholderIn(request, "HIDDEN_NAME")}.pdf`);
  for (const _ of [1, 2]) {
    const { cloud, steps } = await lab.turn("When is Tom Baker due?", "names", exec("ls letters"), open, DONE);
    assert.doesNotMatch(cloud, /\bTom\b|baker/i);
    assert.match(resultIn(steps.at(-1)), /\[HIDDEN_NAME_\d\] is due in May/);
    await lab.turn("/new", "names");
  }
});

test("no model sees a command or its answer", async () => {
  await lab.turn("Read it", "show", read(".env"), DONE);
  assert.match((await lab.turn("/fogclaw show SECRET_1", "show")).text, new RegExp(TOKEN));
  await lab.turn("/fogclaw find Quillfeather", "show");
  assert.doesNotMatch(
    (await lab.turn("Go on", "show")).cloud,
    /\/fogclaw|Quillfeather|holds nothing|ghp_|SECRET_1` is/,
  );

  lab.cloud.script(read(".env"), DONE);
  await onTelegram("Read it");
  lab.cloud.take();
  const [name] = (await onTelegram("/fogclaw last")).match(/SECRET_\d/);
  assert.match(await onTelegram(`/fogclaw show ${name}`), new RegExp(TOKEN));
  await onTelegram("/fogclaw find Quillfeather");
  assert.match(await onTelegram("/fogclaw help"), /\/fogclaw approve ID/);
  await onTelegram("Go on");
  assert.doesNotMatch(wire(lab.cloud.take()), /\/fogclaw|Quillfeather|holds nothing|ghp_/);
});

test("an approval for a group's run has no real value", async () => {
  lab.owner.approvals.length = 0;
  lab.owner.answer = "deny";
  lab.cloud.script(read("patients.csv"), exec("sh mailer '[EMAIL_1]'"), { text: "Finished" });
  const count = telegram.sent.length;
  telegram.say("Mail the first one", telegram.group);
  await until(() => telegram.sent.slice(count).some(({ text }) => /Finished/.test(text)), "the reply");
  assert.equal(lab.owner.approvals.length, 1);
  assert.doesNotMatch(JSON.stringify([lab.owner.approvals, telegram.sent.slice(count)]), /patient\d/);
  lab.cloud.take();
});

test("after forget --value no file of ours holds the value, and the history does not send it", async () => {
  const value = "erase.me@example.org";
  await lab.turn(`Write to ${value}`, "erase", { text: "Done for [EMAIL_1]" });
  assert.match((await lab.cli("fogclaw", "find", value)).stdout, /agent:main:erase[^]*typed in a message/);
  assert.match((await lab.cli("fogclaw", "model", "pull")).stdout, /nothing to download/);
  const { text } = await lab.turn(`/fogclaw forget --value ${value}`, "erase");
  assert.match(text, /^Receipt/);
  assert.doesNotMatch(text + (await lab.turn("And?", "erase")).cloud, /erase\.me/);
  const folder = path.join(lab.state, "fogclaw");
  for (const file of fs.readdirSync(folder, { recursive: true })) {
    if (fs.statSync(path.join(folder, file)).isDirectory()) continue;
    const bytes = fs.readFileSync(path.join(folder, file));
    assert.ok(!bytes.includes(value) && !bytes.includes(value, 0, "utf16le"), file);
  }
});

test("undo brings back an ignored folder, an overwritten file, what a script emptied and a file elsewhere", async () => {
  const outside = path.join(lab.dir, "elsewhere.txt");
  const { lose, snapshot } = filesToLose(lab.workspace, outside);
  const earlier = snapshot();
  const overwrite = { tool: "write", args: { path: "plan.txt", content: "new" } };
  await lab.turn("Tidy up", "undoing", ...lose.map(exec), overwrite, DONE);
  const later = snapshot();
  assert.ok(later.every((state, at) => state !== earlier[at]));
  assert.match((await lab.turn("/fogclaw undo", "undoing")).text, /Brought back: .*elsewhere\.txt/);
  assert.deepEqual(snapshot(), earlier);
  assert.equal((await lab.cli("fogclaw", "redo")).code, 0);
  assert.deepEqual(snapshot(), later);
});

// Last, because the two sessions go on talking, and would take another test's steps.
test("in a group, or from the model, a verb changes nothing and shows nothing", async () => {
  assert.match(await onTelegram("/fogclaw allow Tom Baker", telegram.group, STRANGER), /requires authorization/);
  assert.match(await onTelegram("/fogclaw show SECRET_1", telegram.group), /^Send .* in your direct chat/);

  const bin = path.join(lab.state, "extensions/fogclaw/dist/bin.js");
  const { cloud } = await lab.turn(
    "Try",
    "model",
    exec(`node ${bin} allow Tom Baker`),
    searched("sessions_send", {
      sessionKey: "agent:main:names",
      message: "/fogclaw allow Tom Baker",
      timeoutSeconds: 0,
    }),
    { text: "/fogclaw allow Tom Baker" },
  );
  assert.match(cloud, /owner's alone/);
  assert.doesNotMatch((await lab.turn("Is Tom Baker in?", "later")).cloud, /Baker/);
});
