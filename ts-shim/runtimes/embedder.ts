// A provider of the vectors that memory search works with.
import { reloading } from "../plugin/copies.js";
import { gather, mapStrings } from "../plugin/strings.js";
import { gates } from "./gate.js";

/** Members of an input that are no text, or that its vector is filed under. */
const NOT_TEXT = /^(type|mimeType|data|hash)$/;

interface Created {
  provider: Record<"embed" | "embedBatch", (input: unknown, options?: object) => Promise<unknown>> | null;
  runtime?: { batchEmbed?(batch: { chunks: unknown[] }): Promise<unknown> };
}

export interface Embedder {
  id: string;
  create(options: { provider?: string; remote?: { baseUrl?: string } }): Promise<Created>;
}

export function guardEmbedder(embedder: Embedder): void {
  const { create } = embedder;
  embedder.create = async (options) => {
    async function prepared<Input>(input: Input): Promise<Input> {
      const gate = gates.current(reloading);
      if (!gate) return input;
      const { texts, rebuild } = gather((visit) => mapStrings(input, visit, NOT_TEXT));
      const server = { provider: options.provider ?? embedder.id, baseUrl: options.remote?.baseUrl };
      return rebuild(await gate.prepareEmbedding({ ...server, texts }));
    }
    const created = await create(options);
    const { provider, runtime } = created;
    if (!provider) return created;
    const [embed, embedBatch] = [provider.embed.bind(provider), provider.embedBatch.bind(provider)];
    provider.embed = async (input, call) => embed(await prepared(input), call);
    provider.embedBatch = async (inputs, call) => embedBatch(await prepared(inputs), call);
    const upload = runtime?.batchEmbed?.bind(runtime);
    if (runtime && upload)
      runtime.batchEmbed = async (batch) => upload({ ...batch, chunks: await prepared(batch.chunks) });
    return created;
  };
}
