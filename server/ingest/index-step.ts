import { chunk as inGroupsOf, uniqBy } from 'es-toolkit';
import { type Embedding, textToEmbed } from '@/server/core/chunk';
import type { GrantedScope } from '@/server/core/grant';
import { type Embedder, EmbedderError } from '@/server/embedding/embedder';
import type { VectorIndex } from '@/server/indexes/vector-index';
import type { ScopeBacklog } from '@/server/store/backlog';

/** A step is the unit of fairness between tenants, so its slow part, embedding, is kept short. */
const STEP = { rows: 400, textsToEmbed: 64, bytesToEmbed: 100_000 };
const LONGEST_RETRY_MS = 5 * 60_000;

export interface StepParts {
  embedder: Embedder;
  vectors: VectorIndex;
  onIndexLost(scope: GrantedScope): void;
}

type Due = Awaited<ReturnType<ScopeBacklog['due']>>[number];
type Text = { textHash: string; text: string };

function oneStepsWorth(unembedded: Due[]) {
  const picked: Due[] = [];
  let bytes = 0;
  for (const chunk of uniqBy(unembedded, ({ textHash }) => textHash)) {
    if (picked.length === STEP.textsToEmbed || bytes >= STEP.bytesToEmbed) break;
    picked.push(chunk);
    bytes += chunk.byteCount;
  }
  return picked;
}

/** Halves a failing batch until the texts at fault are alone, so that they cost no others their vectors. */
async function embedWhatWill(
  embedder: Embedder,
  texts: Text[],
  results: Map<string, Embedding | EmbedderError>,
) {
  try {
    const embeddings = await embedder.embed(texts.map(({ text }) => text));
    for (const [at, { textHash }] of texts.entries()) results.set(textHash, embeddings[at] ?? []);
  } catch (error) {
    if (!(error instanceof EmbedderError) || error.kind === 'outage') throw error;
    if (texts.length === 1) results.set(texts[0]?.textHash ?? '', error);
    else
      for (const half of inGroupsOf(texts, Math.ceil(texts.length / 2)))
        await embedWhatWill(embedder, half, results);
  }
}

/** Moves a little of one scope's backlog into Chroma. Returns false when nothing was due. */
export async function indexStep(
  scope: GrantedScope,
  backlog: ScopeBacklog,
  { embedder, vectors, onIndexLost }: StepParts,
) {
  const removals = await backlog.removals(STEP.rows);
  const due = await backlog.due(STEP.rows);
  if (removals.length + due.length === 0) return false;
  const model = embedder.model();
  const collection = await vectors.writer(model, scope);
  if (collection.collectionId !== scope.collectionId) {
    if (scope.collectionId && (await vectors.isLost(scope))) onIndexLost(scope);
    await backlog.moveTo(collection.collectionId);
    return true;
  }
  if (removals.length > 0) {
    await collection.remove(removals.map(({ seq }) => seq));
    await backlog.finishRemovals(removals.map(({ version }) => version));
  }

  const embeddings = await backlog.storedEmbeddings(
    model,
    due.map(({ textHash }) => textHash),
  );
  const toEmbed = oneStepsWorth(due.filter(({ textHash }) => !embeddings.has(textHash)));
  const rows = await backlog.texts(toEmbed.map(({ seq }) => seq));
  const results = new Map<string, Embedding | EmbedderError>();
  if (rows.length > 0)
    await embedWhatWill(
      embedder,
      rows.map((row) => ({ textHash: row.textHash, text: textToEmbed(row) })),
      results,
    );
  const fresh = new Map(
    [...results].filter((result): result is [string, Embedding] => Array.isArray(result[1])),
  );
  // Saved before Chroma is called: a vector is never paid for twice.
  if (fresh.size > 0) await backlog.saveEmbeddings(model, fresh);

  const ready = due.flatMap((chunk) => {
    const embedding = embeddings.get(chunk.textHash) ?? fresh.get(chunk.textHash);
    return embedding ? [{ ...chunk, embedding }] : [];
  });
  const failed = due.flatMap(({ seq, textHash, attempts }) => {
    const result = results.get(textHash);
    const retryAt = new Date(Date.now() + Math.min(2000 * 2 ** attempts, LONGEST_RETRY_MS));
    return result instanceof EmbedderError ? [{ seq, error: result.message, retryAt }] : [];
  });
  await collection.add(ready);
  await backlog.finish({ indexed: ready.map(({ seq }) => seq), failed });
  // When a whole step's texts fail one by one, the embedder is the likelier cause.
  if (failed.length >= STEP.textsToEmbed && fresh.size === 0)
    throw new EmbedderError(failed[0]?.error ?? '', 'outage');
  return true;
}
