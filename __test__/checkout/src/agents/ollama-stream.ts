import { streamFrom, type Stream } from "@mariozechner/pi-ai";

export function createOllamaStreamFn(baseUrl: string): Stream {
  return streamFrom(
    () => new URL("/api/chat", baseUrl).href,
    (body) => ({ text: JSON.parse(body).message.content, stopReason: "stop" }),
  );
}
