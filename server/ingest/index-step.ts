import { uniqBy } from 'es-toolkit';
import type { GrantedScope } from '@/server/core/grant';
import { giveWay } from '@/server/core/right-of-way';
import { embedEach } from '@/server/embedding/embed-each';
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
  const { made: fresh, refused } = await embedEach(embedder, rows);
  // Saved before Chroma is called: a vector is never paid for twice.
  if (fresh.size > 0) await backlog.saveEmbeddings(model, fresh);

  const ready = due.flatMap((chunk) => {
    const embedding = embeddings.get(chunk.textHash) ?? fresh.get(chunk.textHash);
    return embedding ? [{ ...chunk, embedding }] : [];
  });
  const failed = due.flatMap(({ seq, textHash, attempts }) => {
    const error = refused.get(textHash)?.message;
    const retryAt = new Date(Date.now() + Math.min(2000 * 2 ** attempts, LONGEST_RETRY_MS));
    return error === undefined ? [] : [{ seq, error, retryAt }];
  });
  await giveWay();
  await collection.add(ready);
  await backlog.finish({ indexed: ready.map(({ seq }) => seq), failed });
  // When a whole step's texts fail one by one, the embedder is the likelier cause.
  if (failed.length >= STEP.textsToEmbed && fresh.size === 0)
    throw new EmbedderError(failed[0]?.error ?? '', 'outage');
  return true;
}
