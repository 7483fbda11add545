// The patched places that the tests in src/security cannot call in a real checkout, where they start a whole run.
import { expect, it } from "vitest";
import { startAttempt } from "./agents/pi-embedded-runner/run/attempt.js";
import { queueReply } from "./auto-reply/reply/get-reply-run.js";
import { Conversation, HOLD } from "./security/guardian.test-harness.js";

it("a hold in a chat message is heard as it arrives", async () => {
  const chat = await Conversation.start();
  queueReply({ cfg: chat.config, ctx: { Body: HOLD }, command: { senderIsOwner: true }, sessionId: chat.sessionId });
  expect(await chat.call()).toMatch(/on hold/);
});

it("a hold in a run's prompt is heard as the run starts", async () => {
  const chat = await Conversation.start();
  const { config, sessionId, workspace: workspaceDir } = chat;
  startAttempt({ config, sessionId, workspaceDir, prompt: HOLD, runId: "next", senderIsOwner: true });
  expect(await chat.call()).toMatch(/on hold/);
});
