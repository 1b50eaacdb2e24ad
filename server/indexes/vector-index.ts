import { ChromaClient, ChromaNotFoundError, type Collection, type Where } from 'chromadb';
import { chunk } from 'es-toolkit';
import pTimeout from 'p-timeout';
import { allowsNothing, type ChunkFilter, type Embedding, type Hit, keyOfChunk, narrow } from '@/server/core/chunk';
import type { GrantedScope } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import { allOf, place } from './layout';

export interface VectorRecord {
  seq: number;
  repoSlug: string;
  kind: string;
  originName: string;
  embedding: Embedding;
}

/** The collection that SQL names for a scope is not in Chroma. */
export class VectorsLost extends Error {}

const TIMEOUT_MS = { query: 5000, write: 60_000 };
/** Keeps a request well under Chroma's 40 MiB, whatever the model's width. */
const MAX_FLOATS_PER_WRITE = 1_000_000;
const LIST_PAGE = 100;

function clientFor(chromaUrl: string) {
  const { hostname, port, protocol } = new URL(chromaUrl);
  const ssl = protocol === 'https:';
  return new ChromaClient({ host: hostname, port: Number(port || (ssl ? 443 : 80)), ssl });
}

/** A record's id is `scope:seq:window`. Nothing in it is trusted: see the re-check in `store/chunks.ts`. */
function hitOf(id: string, distance: number | null | undefined): Hit[] {
  const [, scopeId, seq] = /^([^:]+):(\d{1,9}):/.exec(id) ?? [];
  return scopeId && typeof distance === 'number' ? [{ scopeId, seq: Number(seq), score: 1 - distance }] : [];
}

/** Chroma holds vectors and stamps, never text. */
export class VectorIndex {
  private readonly client: ChromaClient;
  private readonly collections = new Map<string, Collection>();

  constructor(
    chromaUrl: string,
    private readonly layout: Settings['layout'],
  ) {
    this.client = clientFor(chromaUrl);
  }

  /** `exhausted` says that asking for more would find no more. */
  async search(model: string, scope: GrantedScope, vector: Float32Array, filter: ChunkFilter, limit: number) {
    const allowed = narrow(filter, scope.repos);
    if (!scope.collectionId || allowsNothing(allowed)) return { hits: [], exhausted: true };
    const { collection: name, conditions } = place(this.layout, model, scope);
    const filters: Where[] = [
      ...(allowed.repos ? [{ repoSlug: { $in: [...allowed.repos] } }] : []),
      ...(allowed.kinds ? [{ kind: { $in: [...allowed.kinds] } }] : []),
    ];
    const { ids, distances } = await this.call(name, TIMEOUT_MS.query, async () => {
      const collection = this.collections.get(name) ?? this.remember(await this.client.getCollection({ name }));
      if (collection.id !== scope.collectionId) throw new VectorsLost();
      return collection.query({
        queryEmbeddings: [Array.from(vector)],
        nResults: limit,
        where: allOf([...conditions, ...filters]),
        include: ['distances'],
      });
    });
    const found = ids[0] ?? [];
    return { hits: found.flatMap((id, at) => hitOf(id, distances[0]?.[at])), exhausted: found.length < limit };
  }

  /** Opens the scope's collection for writing, and makes it if it is not there. */
  async writer(model: string, scope: GrantedScope) {
    const { collection: name, conditions } = place(this.layout, model, scope);
    const write = <Result>(work: () => Promise<Result>) => this.call(name, TIMEOUT_MS.write, work);
    const configuration = { hnsw: { space: 'cosine' as const } };
    const collection =
      this.collections.get(name) ??
      this.remember(await write(() => this.client.getOrCreateCollection({ name, configuration, embeddingFunction: null })));
    const keyOf = (seq: number) => keyOfChunk({ scopeId: scope.id, seq });

    return {
      collectionId: collection.id,

      add: async (records: VectorRecord[]) => {
        const stamp = { tenantId: scope.tenantId, scopeId: scope.id, visibility: scope.visibility };
        const rows = records.flatMap(({ seq, embedding, repoSlug, kind, originName }) =>
          embedding.map((vector, window) => ({
            id: `${keyOf(seq)}:${window}`,
            vector,
            metadata: { ...stamp, repoSlug, kind, originAgentIdentity: originName, chunk: keyOf(seq) },
          })),
        );
        const byBytes = Math.ceil(MAX_FLOATS_PER_WRITE / (rows[0]?.vector.length ?? 1));
        for (const batch of chunk(rows, Math.min(byBytes, await write(() => this.client.getMaxBatchSize())))) {
          await write(() =>
            collection.upsert({
              ids: batch.map(({ id }) => id),
              embeddings: batch.map(({ vector }) => Array.from(vector)),
              metadatas: batch.map(({ metadata }) => metadata),
            }),
          );
        }
      },

      remove: (seqs: number[]) => write(() => collection.delete({ where: { chunk: { $in: seqs.map(keyOf) } } })),

      /** Removes all that the scope has in Chroma. */
      clear: async () => {
        const where = allOf(conditions);
        await write<unknown>(() => (where ? collection.delete({ where }) : this.client.deleteCollection({ name })));
        this.collections.delete(name);
      },
    };
  }

  /**
   * Returns the scopes whose vectors are not where they belong. What they held under an earlier
   * model or layout is dropped.
   */
  async survey(model: string, scopes: GrantedScope[]): Promise<GrantedScope[]> {
    const namesById = new Map<string | null, string>();
    for (let offset = 0, more = true; more; offset += LIST_PAGE) {
      const page = await this.call('', TIMEOUT_MS.write, () => this.client.listCollections({ limit: LIST_PAGE, offset }));
      for (const { name, id } of page) namesById.set(id, name);
      more = page.length === LIST_PAGE;
    }
    this.collections.clear();
    const misplaced = scopes.filter(
      (scope) => scope.collectionId && namesById.get(scope.collectionId) !== place(this.layout, model, scope).collection,
    );
    for (const name of new Set(misplaced.map(({ collectionId }) => namesById.get(collectionId)))) {
      if (name) await this.call(name, TIMEOUT_MS.write, () => this.client.deleteCollection({ name }));
    }
    return misplaced;
  }

  isUp(): Promise<boolean> {
    return this.call('', TIMEOUT_MS.query, () => this.client.heartbeat()).then(
      () => true,
      () => false,
    );
  }

  private remember(collection: Collection) {
    this.collections.set(collection.name, collection);
    return collection;
  }

  private async call<Result>(name: string, milliseconds: number, work: () => Promise<Result>): Promise<Result> {
    try {
      return await pTimeout(work(), { milliseconds, message: 'Chroma did not answer in time' });
    } catch (error) {
      this.collections.delete(name);
      throw error instanceof ChromaNotFoundError ? new VectorsLost() : error;
    }
  }
}
