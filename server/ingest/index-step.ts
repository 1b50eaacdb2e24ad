import { uniqBy } from 'es-toolkit';
import { allEnded } from '@/server/core/all-ended';
import type { GrantedScope } from '@/server/core/grant';
import { giveWay } from '@/server/core/right-of-way';
import { embedEach } from '@/server/embedding/embed-each';
import { type Embedder, EmbedderError } from '@/server/embedding/embedder';
import type { KeywordIndex } from '@/server/indexes/keyword-index';
import type { VectorIndex } from '@/server/indexes/vector-index';
import type { ScopeBacklog } from '@/server/store/backlog';

/** A step is the unit of fairness between tenants, so its slow part, embedding, is kept short. */
const STEP = { rows: 256, rowsInRebuild: 2500, textsToEmbed: 128, bytesToEmbed: 100_000 };
/** When this many texts fail one by one and none passes, the embedder is the likelier cause. */
const REFUSALS_OF_AN_OUTAGE = 64;
const LONGEST_RETRY_MS = 5 * 60_000;

export interface StepParts {
  embedder: Embedder;
  vectors: VectorIndex;
  keywords: KeywordIndex;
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

/** Vectors are saved before Chroma sees them, so none is paid for twice. */
async function embedSome(unembedded: Due[], model: string, backlog: ScopeBacklog, embedder: Embedder) {
  const rows = await backlog.texts(oneStepsWorth(unembedded).map(({ seq }) => seq));
  const { made, refused } = await embedEach(embedder, rows, (some) => backlog.saveEmbeddings(model, some));
  const failed = unembedded.flatMap(({ seq, textHash, attempts }) => {
    const error = refused.get(textHash)?.message;
    const retryAt = new Date(Date.now() + Math.min(2000 * 2 ** attempts, LONGEST_RETRY_MS));
    return error === undefined ? [] : [{ seq, error, retryAt }];
  });
  if (failed.length > 0) await backlog.fail(failed);
  if (failed.length >= REFUSALS_OF_AN_OUTAGE && made.size === 0)
    throw new EmbedderError(failed[0]?.error ?? '', 'outage');
}

/** Moves a little of one scope's backlog into Chroma. Returns false when nothing was due. */
export async function indexStep(
  scope: GrantedScope,
  backlog: ScopeBacklog,
  { embedder, vectors, keywords, onIndexLost }: StepParts,
) {
  const removals = await backlog.removals(STEP.rows);
  const first = await backlog.due(STEP.rows);
  if (removals.length + first.length === 0) return false;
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

  const embeddingsOf = (chunks: Due[]) =>
    backlog.storedEmbeddings(
      model,
      chunks.map(({ textHash }) => textHash),
    );
  const embeddings = await embeddingsOf(first);
  // With nothing to embed, Chroma's cost for each request would dominate.
  const isRebuild = first.length === STEP.rows && first.every(({ textHash }) => embeddings.has(textHash));
  const due = isRebuild ? await backlog.due(STEP.rowsInRebuild) : first;
  if (isRebuild)
    for (const found of await embeddingsOf(due.filter(({ textHash }) => !embeddings.has(textHash))))
      embeddings.set(...found);
  const ready = due.flatMap((chunk) => {
    const embedding = embeddings.get(chunk.textHash);
    return embedding ? [{ ...chunk, embedding }] : [];
  });
  async function write() {
    if (ready.length === 0) return;
    await giveWay();
    // A keyword index that was lost too is filled while Chroma works. Otherwise the first search would have to.
    await Promise.all([collection.add(ready), isRebuild && keywords.advance(scope, 2 * ready.length)]);
    await backlog.finish(ready.map(({ seq }) => seq));
  }
  const unembedded = due.filter(({ textHash }) => !embeddings.has(textHash));
  // Chroma takes what the last step embedded while the model works on the next.
  await allEnded([embedSome(unembedded, model, backlog, embedder), write()]);
  return true;
}
