import { chunk } from 'es-toolkit';
import { type Embedding, textToEmbed } from '@/server/core/chunk';
import { type Embedder, EmbedderError } from './embedder';

type Text = { textHash: string; name: string; content: string };

/**
 * Halves a failing batch until the texts at fault are alone, so that they cost no others their vectors.
 * What was answered before an outage is saved too, so it is not paid for twice.
 */
export async function embedEach(
  embedder: Embedder,
  all: Text[],
  save: (made: Map<string, Embedding>) => Promise<unknown>,
) {
  const made = new Map<string, Embedding>();
  const refused = new Map<string, EmbedderError>();
  async function attempt(texts: Text[]) {
    try {
      const embeddings = await embedder.embed(texts.map(textToEmbed));
      for (const [at, { textHash }] of texts.entries()) made.set(textHash, embeddings[at] ?? []);
    } catch (error) {
      if (!(error instanceof EmbedderError) || error.kind === 'outage') throw error;
      if (texts.length === 1) refused.set(texts[0]?.textHash ?? '', error);
      else for (const half of chunk(texts, Math.ceil(texts.length / 2))) await attempt(half);
    }
  }
  try {
    for (const batch of chunk(all, embedder.batchSize())) await attempt(batch);
  } finally {
    if (made.size > 0) await save(made);
  }
  return { made, refused };
}
