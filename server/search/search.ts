import { setImmediate } from 'node:timers/promises';
import type { Substrate } from '@/server/core/access';
import { type Hit, keyOfChunk } from '@/server/core/chunk';
import { allowsNothing, type ChunkFilter, passes } from '@/server/core/facets';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { withRightOfWay } from '@/server/core/right-of-way';
import { storableText } from '@/server/core/text';
import { type Embedder, EmbedderError } from '@/server/embedding/embedder';
import type { KeywordIndex } from '@/server/indexes/keyword-index';
import { type VectorIndex, VectorsLost } from '@/server/indexes/vector-index';
import type { ChunkReader, StampedChunk } from '@/server/store/chunks';
import type { Store } from '@/server/store/store';
import { bestFirst, exactFirst, fuse } from './fuse';

export const SEARCH_MODES = ['hybrid', 'vector', 'keyword'] as const;

export interface SearchRequest extends ChunkFilter {
  query: string;
  limit: number;
  mode: (typeof SEARCH_MODES)[number];
  /** Returns each file's best chunk only. */
  onePerFile?: boolean;
  substrate?: Substrate;
  /** Narrows the scopes that the Grant reaches. */
  onlyIn?: (scope: GrantedScope) => boolean;
}

export type ScoredChunk = StampedChunk & { score: number };

interface Parts {
  store: Store;
  embedder: Embedder;
  vectors: VectorIndex;
  keywords: KeywordIndex;
  onVectorsLost(): void;
}

/** How many candidates each index is asked for. Depth grows while the re-check leaves the answer short. */
const DEPTH = { leastForFusion: 60, growth: 4, most: 4000 };

const CAPPED =
  "The vector index's quota ended this search early, so there may be more matches. Narrow its filters.";

/** Reads hits back from SQL, best first, until the answer is full. What SQL does not confirm is dropped. */
async function confirm(reader: ChunkReader, hits: Hit[], request: SearchRequest) {
  const { limit, onePerFile } = request;
  const results = new Map<string, ScoredChunk>();
  for (let at = 0, size = limit; at < hits.length && results.size < limit; at += size, size *= 2) {
    const page = hits.slice(at, at + size);
    const rows = new Map((await reader.readBack(page)).map((row) => [keyOfChunk(row), row]));
    for (const hit of page) {
      const row = rows.get(keyOfChunk(hit));
      if (!row || !passes(row, request)) continue;
      const key = onePerFile ? row.sourcePath : `${row.tenantId} ${row.id}`;
      if (!results.has(key) && results.size < limit) results.set(key, { ...row, score: hit.score });
    }
  }
  return [...results.values()];
}

export function createSearch({ store, embedder, vectors, keywords, onVectorsLost }: Parts) {
  function explain(error: unknown) {
    if (error instanceof VectorsLost) onVectorsLost();
    const cause =
      error instanceof EmbedderError
        ? error.message
        : `The vector index is ${error instanceof VectorsLost ? 'being rebuilt' : 'not answering'}.`;
    return `${cause} These results are by keyword only.`;
  }

  async function explainBacklog(reader: ChunkReader) {
    const unindexed = await reader.firstUnindexed();
    if (!unindexed) return null;
    const cause = unindexed.error ?? reader.scopes.find(({ indexError }) => indexError)?.indexError;
    return `Some content is not embedded yet, so only keywords find it.${cause ? ` ${cause}` : ''}`;
  }

  async function search(grant: TenantGrant, request: SearchRequest) {
    const { mode, limit } = request;
    store.activity.count(grant, { searches: 1 });
    const query = storableText(request.query);
    // Started first, so that the model's thread works while SQL is read.
    const queryVector = mode === 'keyword' ? undefined : embedder.embedQuery(query);
    queryVector?.catch(() => {});
    const reader = await store.chunks(grant, request.substrate, request.onlyIn);
    if (allowsNothing(request)) return { results: [], degradedReason: null };
    let vectorFailure: string | undefined;
    let wasCapped = false;

    async function byVector(depth: number) {
      if (!queryVector || vectorFailure) return undefined;
      try {
        const vector = await queryVector;
        const found = await Promise.all(
          reader.scopes.map((scope) => vectors.search(embedder.model(), scope, vector, request, depth)),
        );
        wasCapped = found.some(({ isCapped }) => isCapped);
        return {
          hits: bestFirst(found.flatMap(({ hits }) => hits)),
          exhausted: found.every(({ exhausted }) => exhausted),
        };
      } catch (error) {
        vectorFailure = explain(error);
        return undefined;
      }
    }
    const byKeyword = (depth: number) => keywords.search(reader.scopes, query, request, depth);

    /** The keyword index holds this thread, so Chroma is sent its queries first and works meanwhile. */
    async function afterVectorQueries() {
      await queryVector?.then(
        () => setImmediate(),
        () => {},
      );
    }

    async function rank(depth: number) {
      const [semantic, lexical] = await Promise.all([
        byVector(depth),
        mode === 'vector' ? undefined : afterVectorQueries().then(() => byKeyword(depth)),
      ]);
      if (semantic && !lexical)
        return { ...semantic, hits: semantic.exhausted ? semantic.hits : semantic.hits.slice(0, depth) };
      const words = lexical ?? (await byKeyword(depth));
      const exhausted =
        words.length < depth && (!semantic || (semantic.exhausted && semantic.hits.length <= depth));
      return { hits: semantic ? fuse(semantic.hits, words, depth) : exactFirst(words), exhausted };
    }

    const backlog = mode === 'keyword' ? null : explainBacklog(reader);
    backlog?.catch(() => {});
    for (
      let depth = Math.max(2 * limit, mode === 'vector' ? 0 : DEPTH.leastForFusion);
      ;
      depth *= DEPTH.growth
    ) {
      const { hits, exhausted } = await rank(Math.min(depth, DEPTH.most));
      const results = await confirm(reader, hits, request);
      if (results.length === limit || exhausted || depth >= DEPTH.most) {
        const shortfall = wasCapped && results.length < limit ? CAPPED : undefined;
        return { results, degradedReason: vectorFailure ?? shortfall ?? (await backlog) };
      }
    }
  }

  return (grant: TenantGrant, request: SearchRequest) => withRightOfWay(search(grant, request));
}

export type Search = ReturnType<typeof createSearch>;
