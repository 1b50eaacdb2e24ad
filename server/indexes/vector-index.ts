import { ChromaClientError, ChromaNotFoundError } from 'chromadb';
import { chunk, range, uniqBy } from 'es-toolkit';
import { type ChunkRef, type Embedding, type Hit, keyOfChunk } from '@/server/core/chunk';
import { allowsNothing, type ChunkFilter, type Faceted, narrow } from '@/server/core/facets';
import type { GrantedScope } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import { ChromaConnection, VectorsLost } from './chroma-connection';
import { allOf, collectionName, conditionsIn, mayHoldStrays } from './layout';
import { facetMetadata, facetQueries } from './vector-facets';

export { VectorsLost };

export interface VectorRecord extends Faceted {
  seq: number;
  originName: string;
  embedding: Embedding;
}

/** Keeps a request well under Chroma's 40 MiB, whatever the model's width. */
const MAX_FLOATS_PER_WRITE = 1_000_000;
/** With Chroma's default `ef_search` of 100, a search of 30,000 chunks missed 8% of the true top ten. */
const HNSW = { space: 'cosine', ef_search: 400, sync_threshold: 5000 } as const;
const LIST_PAGE = 100;
const RECORD_PAGE = 5000;

/** A record's id is `scope:seq:window`. Nothing in it is trusted: see the re-check in `store/chunks.ts`. */
const idOf = (scopeId: string, seq: number, window: number) => `${keyOfChunk({ scopeId, seq })}:${window}`;

function refOf(id: string): ChunkRef | undefined {
  const [, scopeId, seq] = /^([^:]+):(\d{1,9}):/.exec(id) ?? [];
  return scopeId ? { scopeId, seq: Number(seq) } : undefined;
}

function hitOf({ id, distance }: { id: string; distance: number | null | undefined }): Hit[] {
  const ref = refOf(id);
  return ref && typeof distance === 'number' ? [{ ...ref, score: 1 - distance }] : [];
}

/** Chroma holds vectors and stamps, never text. */
export class VectorIndex {
  private readonly chroma: ChromaConnection;
  private readonly layout: Settings['layout'];
  private readonly limits: Settings['chroma']['limits'];
  /** Collections' ids by name. Another replica can remake one, so an id is believed only while SQL has it too. */
  private readonly ids = new Map<string, string>();

  constructor(
    chromaUrl: string,
    { layout, chroma }: Pick<Settings, 'layout' | 'chroma'>,
    private readonly onDeleted: () => void,
    onFailedWrite?: (error: unknown) => void,
  ) {
    this.chroma = new ChromaConnection(chromaUrl, chroma, onFailedWrite);
    this.layout = layout;
    this.limits = chroma.limits;
  }

  /** `exhausted` says that asking for more would find no more, and `isCapped` that Chroma's quota is why. */
  async search(model: string, scope: GrantedScope, vector: Float32Array, filter: ChunkFilter, limit: number) {
    const allowed = narrow(filter, scope.repos);
    const { collectionId } = scope;
    if (!collectionId || allowsNothing(allowed)) return { hits: [], exhausted: true, isCapped: false };
    const name = collectionName(this.layout, model, scope);
    const own = conditionsIn(name, scope);
    const nResults = Math.min(limit, this.limits.results);
    const searching = this.chroma.search(name, async ({ open, nearest }) => {
      if (this.ids.get(name) !== collectionId) {
        const { id } = await open();
        this.ids.set(name, id);
        if (id !== collectionId) throw new VectorsLost();
      }
      return Promise.all(
        facetQueries(scope.substrate, allowed, this.limits.predicates - own.length).map((conditions) =>
          nearest(collectionId, {
            queryEmbeddings: [Array.from(vector)],
            nResults,
            where: allOf([...own, ...conditions]),
            include: ['distances'],
          }),
        ),
      );
    });
    const answers = await this.forgettingOnFailure(name, searching);
    const all = answers.flatMap(
      ({ ids, distances }) => ids[0]?.map((id, at) => ({ id, distance: distances[0]?.[at] })) ?? [],
    );
    const found =
      answers.length === 1
        ? all
        : uniqBy(all, ({ id }) => id).sort((a, b) => (a.distance ?? 0) - (b.distance ?? 0));
    return {
      hits: found.slice(0, nResults).flatMap(hitOf),
      exhausted: found.length < nResults || nResults < limit,
      isCapped: found.length >= nResults && nResults < limit,
    };
  }

  /** Every record that a search of the scope could meet, a page at a time. */
  async *records(scope: GrantedScope) {
    const collection = await this.collectionOf(scope);
    if (!collection) return;
    const { id, name } = collection;
    const limit = Math.min(RECORD_PAGE, this.limits.results);
    for (let offset = 0, more = true; more; offset += limit) {
      const page = {
        where: allOf(conditionsIn(name, scope)),
        include: ['metadatas' as const],
        limit,
        offset,
      };
      const { ids, metadatas } = await this.chroma.read(name, (client) => client.collection(id).get(page));
      yield ids.map((id, at) => ({ id, ref: refOf(id), stamp: metadatas[at] ?? {} }));
      more = ids.length === limit;
    }
  }

  /** Opens the scope's collection for writing, and makes it if it is not there. */
  async writer(model: string, scope: GrantedScope) {
    const name = collectionName(this.layout, model, scope);
    const known = this.ids.get(name);
    const collectionId = known === scope.collectionId ? known : await this.open(name);
    return {
      collectionId,
      add: (records: VectorRecord[]) =>
        this.forgettingOnFailure(name, this.add(name, collectionId, scope, records)),
      remove: (seqs: number[]) =>
        this.forgettingOnFailure(name, this.remove(name, collectionId, scope, seqs)),
    };
  }

  /** Removes all that the scope has in Chroma, under whichever model. */
  async clear(scope: GrantedScope) {
    const collection = await this.collectionOf(scope);
    if (!collection) return;
    const { id, name } = collection;
    const where = allOf(conditionsIn(name, scope));
    await (where
      ? this.chroma.write(name, (client) => client.collection(id).delete({ where }))
      : this.drop(name));
    this.onDeleted();
  }

  /** A recovery gives scopes new ids, and a Chroma that is not our own keeps the records of the old ones. */
  async clearStrays(tenantId: string, liveScopeIds: Set<string>) {
    for (const [id, name] of await this.namesById([])) {
      if (mayHoldStrays(name, liveScopeIds))
        await this.chroma.write(name, (client) => client.collection(id).delete({ where: { tenantId } }));
    }
  }

  /**
   * Returns the scopes whose vectors are not where they belong. What they held under an earlier
   * model or layout is dropped.
   */
  async survey(model: string, scopes: GrantedScope[]) {
    const names = await this.namesById(scopes);
    const nameOf = ({ collectionId }: GrantedScope) => names.get(collectionId ?? '');
    this.ids.clear();
    const misplaced = scopes.filter(
      (scope) => scope.collectionId && nameOf(scope) !== collectionName(this.layout, model, scope),
    );
    for (const name of new Set(misplaced.map(nameOf))) if (name) await this.drop(name);
    this.onDeleted();
    return { misplaced, lost: misplaced.filter((scope) => !nameOf(scope)) };
  }

  async isLost(scope: GrantedScope) {
    return !(await this.collectionOf(scope));
  }

  forgetCollections() {
    this.ids.clear();
  }

  isUp(): Promise<boolean> {
    return this.chroma.probe().then(
      () => true,
      (error) => error instanceof VectorsLost,
    );
  }

  private async open(name: string) {
    const getOrCreate = () =>
      this.chroma.catalogue((client) =>
        client.getOrCreateCollection({ name, configuration: { hnsw: HNSW }, embeddingFunction: null }),
      );
    const { id } = await getOrCreate().catch(async (error) => {
      const isRefused = error instanceof VectorsLost || error.cause instanceof ChromaClientError;
      if (!isRefused || (await this.chroma.hasDatabase())) throw error;
      await this.chroma.createDatabase();
      return getOrCreate();
    });
    this.ids.set(name, id);
    return id;
  }

  private async add(name: string, collectionId: string, scope: GrantedScope, records: VectorRecord[]) {
    const stamp = {
      tenantId: scope.tenantId,
      visibility: scope.visibility,
      ...Object.assign({}, ...conditionsIn(name, scope)),
    };
    const rows = records.flatMap(({ seq, embedding, originName, ...faceted }) => {
      const metadata = {
        ...stamp,
        ...facetMetadata(scope.substrate, faceted),
        originAgentIdentity: originName,
      };
      return embedding.map((vector, window) => ({ id: idOf(scope.id, seq, window), vector, metadata }));
    });
    const byBytes = Math.ceil(MAX_FLOATS_PER_WRITE / (rows[0]?.vector.length ?? 1));
    for (const batch of chunk(rows, Math.min(byBytes, await this.batchSize()))) {
      await this.chroma.write(name, (client) =>
        client.collection(collectionId).upsert({
          ids: batch.map(({ id }) => id),
          embeddings: batch.map(({ vector }) => Array.from(vector)),
          metadatas: batch.map(({ metadata }) => metadata),
        }),
      );
    }
  }

  /**
   * By id, which needs neither a metadata key nor a predicate for each chunk. Windows are written first to last and
   * removed last to first, so a chunk's have no gap, and the search for them ends at the first that is missing.
   */
  private async remove(name: string, collectionId: string, scope: GrantedScope, seqs: number[]) {
    const size = await this.batchSize();
    const doomed = seqs.map((seq) => idOf(scope.id, seq, 0));
    for (let from = 1, longer = seqs; longer.length > 0; from *= 2) {
      const guesses = range(from, 2 * from).flatMap((window) =>
        longer.map((seq) => idOf(scope.id, seq, window)),
      );
      const present = new Set<string>();
      for (const ids of chunk(guesses, Math.min(size, this.limits.results))) {
        const found = await this.chroma.read(name, (client) =>
          client.collection(collectionId).get({ ids, include: [], limit: ids.length }),
        );
        for (const id of found.ids) present.add(id);
      }
      for (const id of guesses) if (present.has(id)) doomed.push(id);
      longer = longer.filter((seq) => present.has(idOf(scope.id, seq, 2 * from - 1)));
    }
    for (const ids of chunk(doomed.reverse(), size))
      await this.chroma.write(name, (client) => client.collection(collectionId).delete({ ids }));
  }

  private async batchSize() {
    return Math.min(this.limits.batch, await this.chroma.catalogue((client) => client.getMaxBatchSize()));
  }

  private async drop(name: string) {
    this.ids.delete(name);
    await this.chroma.write(name, (client) =>
      client.deleteCollection({ name }).catch((error) => {
        if (!(error instanceof ChromaNotFoundError)) throw error;
      }),
    );
  }

  private async collectionOf(scope: GrantedScope) {
    const id = scope.collectionId;
    const name = id && (await this.namesById([scope])).get(id);
    return id && name ? { id, name } : undefined;
  }

  /** A deletion between two pages hides a collection, so one that the scopes miss is looked for twice. */
  private async namesById(scopes: GrantedScope[]) {
    const names = new Map<string, string>();
    const list = async () => {
      for (let offset = 0, more = true; more; offset += LIST_PAGE) {
        const page = await this.chroma.catalogue((client) =>
          client.listCollections({ limit: LIST_PAGE, offset }),
        );
        for (const { id, name } of page) names.set(id, name);
        more = page.length === LIST_PAGE;
      }
    };
    await list();
    if (
      names.size >= LIST_PAGE &&
      scopes.some(({ collectionId }) => collectionId && !names.has(collectionId))
    )
      await list();
    return names;
  }

  private forgettingOnFailure<Result>(name: string, call: Promise<Result>) {
    return call.catch((error) => {
      this.ids.delete(name);
      throw error;
    });
  }
}
