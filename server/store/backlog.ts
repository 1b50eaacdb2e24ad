import { type Embedding, REMOVALS_KEPT_FOR_VERSIONS } from '@/server/core/chunk';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { change } from './change';
import { type Database, findInSlices, inLane, inSlices, type Sql } from './database';
import { insertRows } from './insert-rows';
import { granted } from './scopes';
import { pack, unpack } from './vector-rows';

export async function queueAll(sql: Sql, scopeId: string, collectionId: string | null) {
  await sql.backlog.deleteMany({ where: { scopeId } });
  await sql.$executeRaw`INSERT INTO "Backlog" ("scopeId", "seq")
    SELECT "scopeId", "seq" FROM "Chunk" WHERE "scopeId" = ${scopeId}`;
  await sql.scope.updateMany({ where: { id: scopeId }, data: { collectionId } });
}

/** What one scope still owes the vector index. None of it changes content, so none of it is audited. */
export function scopeBacklog(database: Database, { id: scopeId, tenantId }: GrantedScope) {
  const { read, write } = inLane(database, tenantId);
  return {
    /** Untried chunks come first, so one that keeps failing holds up no other. */
    async due(take: number) {
      const rows = await read.backlog.findMany({
        where: { scopeId, OR: [{ retryAt: null }, { retryAt: { lte: new Date() } }] },
        select: { seq: true, attempts: true },
        orderBy: [{ attempts: 'asc' }, { seq: 'asc' }],
        take,
      });
      const attempts = new Map(rows.map((row) => [row.seq, row.attempts]));
      const chunks = await findInSlices([...attempts.keys()], (seqs) =>
        read.chunk.findMany({
          where: { scopeId, seq: { in: seqs } },
          select: {
            seq: true,
            textHash: true,
            repoSlug: true,
            sourcePath: true,
            kind: true,
            originName: true,
            byteCount: true,
          },
        }),
      );
      return chunks
        .map((chunk) => ({ ...chunk, attempts: attempts.get(chunk.seq) ?? 0 }))
        .sort((a, b) => a.attempts - b.attempts || a.seq - b.seq);
    },

    async nextRetry() {
      const { _min } = await read.backlog.aggregate({
        where: { scopeId, attempts: { gt: 0 } },
        _min: { retryAt: true },
      });
      return _min.retryAt;
    },

    texts: (seqs: number[]) =>
      findInSlices(seqs, (slice) =>
        read.chunk.findMany({
          where: { scopeId, seq: { in: slice } },
          select: { textHash: true, content: true, name: true },
        }),
      ),

    /** Vectors are reused within a scope only: any wider, and timing would show what others hold. */
    async storedEmbeddings(model: string, textHashes: string[]) {
      const rows = await findInSlices(textHashes, (slice) =>
        read.vector.findMany({ where: { scopeId, model, textHash: { in: slice } } }),
      );
      return new Map(rows.map((row) => [row.textHash, unpack(row)]));
    },

    /** Skips texts that were deleted while they were being embedded. */
    saveEmbeddings: (model: string, embeddings: Map<string, Embedding>) =>
      write((sql) =>
        inSlices([...embeddings], async (slice) => {
          const where = { scopeId, textHash: { in: slice.map(([textHash]) => textHash) } };
          const live = new Set(
            (await sql.chunk.groupBy({ by: ['textHash'], where })).map((row) => row.textHash),
          );
          await sql.vector.deleteMany({ where });
          await insertRows(
            sql,
            'vector',
            slice
              .filter(([textHash]) => live.has(textHash))
              .map(([textHash, embedding]) => ({ scopeId, textHash, model, ...pack(embedding) })),
          );
        }),
      ),

    finish: (indexed: number[]) =>
      write((sql) =>
        inSlices(indexed, (seqs) => sql.backlog.deleteMany({ where: { scopeId, seq: { in: seqs } } })),
      ),

    fail: (failed: { seq: number; error: string; retryAt: Date }[]) =>
      write(async (sql) => {
        for (const { seq, ...failure } of failed) {
          await sql.backlog.updateMany({
            where: { scopeId, seq },
            data: { ...failure, attempts: { increment: 1 } },
          });
        }
      }),

    removals: (take: number) =>
      read.removal.findMany({
        where: { scopeId, inChroma: true },
        select: { version: true, seq: true },
        take,
      }),

    finishRemovals: (versions: number[]) =>
      write(async (sql) => {
        await sql.removal.updateMany({
          where: { scopeId, version: { in: versions } },
          data: { inChroma: false },
        });
        const tooOld = Math.max(...versions) - REMOVALS_KEPT_FOR_VERSIONS;
        await sql.removal.deleteMany({ where: { scopeId, version: { lt: tooOld }, inChroma: false } });
      }),

    /** The scope's vectors belong in another collection from now on, so every chunk is due again. */
    moveTo: (collectionId: string | null) => write((sql) => queueAll(sql, scopeId, collectionId)),

    setError: (indexError: string | null) =>
      write((sql) => sql.scope.updateMany({ where: { id: scopeId }, data: { indexError } })),

    async error() {
      return (await read.scope.findUnique({ where: { id: scopeId }, select: { indexError: true } }))
        ?.indexError;
    },

    async hasUntried(from: number, to: number) {
      const where = { scopeId, attempts: 0, seq: { gte: from, lte: to } };
      return (await read.backlog.findFirst({ where, select: { seq: true } })) !== null;
    },

    /** The stamp of each chunk that Chroma may hold, by sequence number. Null while it waits to be removed. */
    async stamps(seqs: number[]) {
      const select = { seq: true, repoSlug: true, originName: true } as const;
      const chunks = await findInSlices(seqs, (slice) =>
        read.chunk.findMany({ where: { scopeId, seq: { in: slice } }, select }),
      );
      const leaving =
        chunks.length < seqs.length
          ? await read.removal.findMany({ where: { scopeId, inChroma: true } })
          : [];
      return new Map([
        ...leaving.map(({ seq }) => [seq, null] as const),
        ...chunks.map((chunk) => [chunk.seq, chunk] as const),
      ]);
    },

    async indexed() {
      const rows = await read.chunk.findMany({ where: { scopeId, backlog: null }, select: { seq: true } });
      return rows.map(({ seq }) => seq);
    },

    unindexed: (from: number, to: number) =>
      read.backlog.findMany({
        where: { scopeId, seq: { gte: from, lte: to } },
        select: { seq: true, error: true },
      }),
  };
}

export type ScopeBacklog = ReturnType<typeof scopeBacklog>;

/** Upkeep reaches all of a tenant's scopes, private ones too, and returns none of their content. */
export function indexUpkeep(database: Database, grant: TenantGrant) {
  const where = { tenantId: grant.tenantId };
  return {
    scopes: async () => (await database.read.scope.findMany({ where })).map((row) => granted(grant, row)),

    async scope(id: string) {
      const row = await database.read.scope.findFirst({ where: { ...where, id } });
      return row && granted(grant, row);
    },

    /** Returns the number of chunks queued. */
    async queue(scopes: GrantedScope[]) {
      const work = async (sql: Sql) => {
        for (const { id } of scopes) {
          await queueAll(sql, id, null);
          await sql.scope.updateMany({ where: { id }, data: { epoch: { increment: 1 } } });
        }
        const chunks = await sql.backlog.count({ where: { scopeId: { in: scopes.map(({ id }) => id) } } });
        return { value: chunks, audit: [{ target: 'search indexes', after: { chunks } }] };
      };
      // A rebuild that nobody asked for changes no content, and shows as an alert instead.
      return grant.event ? change(database, grant, work) : (await database.write(work, grant.tenantId)).value;
    },
  };
}

/** Ids only: the indexer asks for a Grant before it reads anything of a tenant's. */
export const indexingOverview = ({ read }: Database) => ({
  tenantIds: async () => (await read.scope.groupBy({ by: ['tenantId'] })).map(({ tenantId }) => tenantId),

  scopesWithWork: () =>
    read.$queryRaw<{ id: string; tenantId: string }[]>`SELECT "id", "tenantId" FROM "Scope" s
      WHERE EXISTS (SELECT 1 FROM "Backlog" WHERE "scopeId" = s."id")
      OR EXISTS (SELECT 1 FROM "Removal" WHERE "inChroma" = ${true} AND "scopeId" = s."id")`,

  /** One row that changes with nearly every change to `versions`. */
  totals: () => read.scope.aggregate({ _count: true, _sum: { version: true, epoch: true } }),

  versions: () => read.scope.findMany({ select: { id: true, tenantId: true, version: true, epoch: true } }),
});

/** For a Chroma that is being emptied on purpose: every scope's chunks are due again. */
export const requeueAllScopes = ({ write }: Database) =>
  write(async (sql) => {
    for (const { id } of await sql.scope.findMany({ select: { id: true } })) await queueAll(sql, id, null);
  });
