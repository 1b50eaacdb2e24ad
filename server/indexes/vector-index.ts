import { ChromaClient, ChromaNotFoundError, type Collection } from 'chromadb';
import { chunk } from 'es-toolkit';
import pTimeout from 'p-timeout';
import { type ChunkRef, type Embedding, type Hit, keyOfChunk } from '@/server/core/chunk';
import { allowsNothing, type ChunkFilter, type Faceted, narrow } from '@/server/core/facets';
import type { GrantedScope } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import { allOf, collectionName, conditionsIn } from './layout';
import { facetConditions, facetMetadata } from './vector-facets';

export interface VectorRecord extends Faceted {
  seq: number;
  originName: string;
  embedding: Embedding;
}

/** The collection that SQL names for a scope is not in Chroma. */
export class VectorsLost extends Error {}

const TIMEOUT_MS = { query: 5000, write: 60_000 };
/** Keeps a request well under Chroma's 40 MiB, whatever the model's width. */
const MAX_FLOATS_PER_WRITE = 1_000_000;
/** With Chroma's default `ef_search` of 100, a search of 30,000 chunks missed 8% of the true top ten. */
const HNSW = { space: 'cosine', ef_search: 400, sync_threshold: 5000 } as const;
const LIST_PAGE = 100;
const RECORD_PAGE = 5000;

function clientFor(chromaUrl: string) {
  const { hostname, port, protocol } = new URL(chromaUrl);
  const ssl = protocol === 'https:';
  // To be able to follow a redirect, `fetch` would copy every request's body.
  const fetchOptions = { redirect: 'error' } as const;
  return new ChromaClient({ host: hostname, port: Number(port || (ssl ? 443 : 80)), ssl, fetchOptions });
}

/** A record's id is `scope:seq:window`. Nothing in it is trusted: see the re-check in `store/chunks.ts`. */
function refOf(id: string): ChunkRef | undefined {
  const [, scopeId, seq] = /^([^:]+):(\d{1,9}):/.exec(id) ?? [];
  return scopeId ? { scopeId, seq: Number(seq) } : undefined;
}

function hitOf(id: string, distance: number | null | undefined): Hit[] {
  const ref = refOf(id);
  return ref && typeof distance === 'number' ? [{ ...ref, score: 1 - distance }] : [];
}

/** Chroma holds vectors and stamps, never text. */
export class VectorIndex {
  private readonly client: ChromaClient;
  private readonly collections = new Map<string, Collection>();

  constructor(
    chromaUrl: string,
    private readonly layout: Settings['layout'],
    private readonly onDeleted: () => void,
  ) {
    this.client = clientFor(chromaUrl);
  }

  /** `exhausted` says that asking for more would find no more. */
  async search(model: string, scope: GrantedScope, vector: Float32Array, filter: ChunkFilter, limit: number) {
    const allowed = narrow(filter, scope.repos);
    if (!scope.collectionId || allowsNothing(allowed)) return { hits: [], exhausted: true };
    const name = collectionName(this.layout, model, scope);
    const { ids, distances } = await this.call(name, TIMEOUT_MS.query, async () => {
      const collection =
        this.collections.get(name) ?? this.remember(await this.client.getCollection({ name }));
      if (collection.id !== scope.collectionId) throw new VectorsLost();
      return collection.query({
        queryEmbeddings: [Array.from(vector)],
        nResults: limit,
        where: allOf([...conditionsIn(name, scope), ...facetConditions(allowed)]),
        include: ['distances'],
      });
    });
    const found = ids[0] ?? [];
    return {
      hits: found.flatMap((id, at) => hitOf(id, distances[0]?.[at])),
      exhausted: found.length < limit,
    };
  }

  /** Every record that a search of the scope could meet, a page at a time. */
  async *records(scope: GrantedScope) {
    const collection = scope.collectionId && (await this.listed()).get(scope.collectionId);
    if (!collection) return;
    const { name } = collection;
    for (let offset = 0, more = true; more; offset += RECORD_PAGE) {
      const page = {
        where: allOf(conditionsIn(name, scope)),
        include: ['metadatas' as const],
        limit: RECORD_PAGE,
        offset,
      };
      const { ids, metadatas } = await this.call(name, TIMEOUT_MS.write, () => collection.get(page));
      yield ids.map((id, at) => ({ id, ref: refOf(id), stamp: metadatas[at] ?? {} }));
      more = ids.length === RECORD_PAGE;
    }
  }

  /** Opens the scope's collection for writing, and makes it if it is not there. */
  async writer(model: string, scope: GrantedScope) {
    const name = collectionName(this.layout, model, scope);
    const write = <Result>(work: () => Promise<Result>) => this.call(name, TIMEOUT_MS.write, work);
    const collection =
      this.collections.get(name) ??
      this.remember(
        await write(() =>
          this.client.getOrCreateCollection({ name, configuration: { hnsw: HNSW }, embeddingFunction: null }),
        ),
      );
    const keyOf = (seq: number) => keyOfChunk({ scopeId: scope.id, seq });

    return {
      collectionId: collection.id,

      add: async (records: VectorRecord[]) => {
        const stamp = { tenantId: scope.tenantId, scopeId: scope.id, visibility: scope.visibility };
        const rows = records.flatMap(({ seq, embedding, originName, ...faceted }) =>
          embedding.map((vector, window) => ({
            id: `${keyOf(seq)}:${window}`,
            vector,
            metadata: {
              ...stamp,
              ...facetMetadata(faceted),
              originAgentIdentity: originName,
              chunk: keyOf(seq),
            },
          })),
        );
        const byBytes = Math.ceil(MAX_FLOATS_PER_WRITE / (rows[0]?.vector.length ?? 1));
        for (const batch of chunk(
          rows,
          Math.min(byBytes, await write(() => this.client.getMaxBatchSize())),
        )) {
          await write(() =>
            collection.upsert({
              ids: batch.map(({ id }) => id),
              embeddings: batch.map(({ vector }) => Array.from(vector)),
              metadatas: batch.map(({ metadata }) => metadata),
            }),
          );
        }
      },

      remove: (seqs: number[]) =>
        write(() => collection.delete({ where: { chunk: { $in: seqs.map(keyOf) } } })),
    };
  }

  /** Removes all that the scope has in Chroma, under whichever model. */
  async clear(scope: GrantedScope) {
    const collection = scope.collectionId && (await this.listed()).get(scope.collectionId);
    if (!collection) return;
    const { name } = collection;
    const where = allOf(conditionsIn(name, scope));
    await this.call<unknown>(name, TIMEOUT_MS.write, () =>
      where ? collection.delete({ where }) : this.client.deleteCollection({ name }),
    );
    this.collections.delete(name);
    this.onDeleted();
  }

  /**
   * Returns the scopes whose vectors are not where they belong. What they held under an earlier
   * model or layout is dropped.
   */
  async survey(model: string, scopes: GrantedScope[]) {
    const byId = await this.listed();
    const nameOf = ({ collectionId }: GrantedScope) => byId.get(collectionId ?? '')?.name;
    this.collections.clear();
    const misplaced = scopes.filter(
      (scope) => scope.collectionId && nameOf(scope) !== collectionName(this.layout, model, scope),
    );
    for (const name of new Set(misplaced.map(nameOf))) {
      if (name) await this.call(name, TIMEOUT_MS.write, () => this.client.deleteCollection({ name }));
    }
    this.onDeleted();
    return { misplaced, lost: misplaced.filter((scope) => !nameOf(scope)) };
  }

  async isLost({ collectionId }: GrantedScope) {
    return !(await this.listed()).has(collectionId ?? '');
  }

  forgetCollections() {
    this.collections.clear();
  }

  isUp(): Promise<boolean> {
    return this.call('', TIMEOUT_MS.query, () => this.client.heartbeat()).then(
      () => true,
      () => false,
    );
  }

  private async listed() {
    const byId = new Map<string, Collection>();
    for (let offset = 0, more = true; more; offset += LIST_PAGE) {
      const page = await this.call('', TIMEOUT_MS.write, () =>
        this.client.listCollections({ limit: LIST_PAGE, offset }),
      );
      for (const collection of page) byId.set(collection.id, collection);
      more = page.length === LIST_PAGE;
    }
    return byId;
  }

  private remember(collection: Collection) {
    this.collections.set(collection.name, collection);
    return collection;
  }

  private async call<Result>(
    name: string,
    milliseconds: number,
    work: () => Promise<Result>,
  ): Promise<Result> {
    try {
      return await pTimeout(work(), { milliseconds, message: 'Chroma did not answer in time' });
    } catch (error) {
      this.collections.delete(name);
      throw error instanceof ChromaNotFoundError ? new VectorsLost() : error;
    }
  }
}
