import type { Substrate } from '@/server/core/access';
import type { ChunkRef, ScopeChanges } from '@/server/core/chunk';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { type Database, findInSlices, type Sql } from './database';
import type { Chunk } from './generated/client';
import { readableScopes, within } from './scopes';

export type StampedChunk = Chunk & Pick<GrantedScope, 'tenantId' | 'visibility'>;

export const stamped = ({ tenantId, visibility }: GrantedScope, rows: Chunk[]): StampedChunk[] =>
  rows.map((row) => ({ ...row, tenantId, visibility }));

/** Indexing a page holds up every request, for about 4 ms. */
const CHANGES_PER_PAGE = 32;

/** A scope's history for the keyword index, which holds all of the scope whoever is asking. */
export function scopeHistory(sql: Sql) {
  return {
    latest: ({ id }: GrantedScope) =>
      sql.scope.findUniqueOrThrow({ where: { id }, select: { version: true, epoch: true } }),

    async changes({ id: scopeId }: GrantedScope, after: number, until: number): Promise<ScopeChanges> {
      const take = CHANGES_PER_PAGE;
      const removals = await sql.removal.findMany({
        where: { scopeId, version: { gt: after, lte: until } },
        select: { version: true, seq: true },
        orderBy: { version: 'asc' },
        take,
      });
      const removalsEnd = removals[take - 1]?.version ?? until;
      const added = await sql.chunk.findMany({
        where: { scopeId, seq: { gt: after, lte: removalsEnd } },
        select: {
          seq: true,
          repoSlug: true,
          sourcePath: true,
          kind: true,
          name: true,
          className: true,
          content: true,
          details: true,
        },
        orderBy: { seq: 'asc' },
        take,
      });
      const upTo = added[take - 1]?.seq ?? removalsEnd;
      return {
        upTo,
        added,
        removed: removals.filter(({ version }) => version <= upTo).map(({ seq }) => seq),
      };
    },
  };
}

export type ScopeHistory = ReturnType<typeof scopeHistory>;

/** Reads chunks from the scopes that the Grant reaches, and from no other. */
export async function chunkReader(
  { read: sql }: Database,
  grant: TenantGrant,
  substrate: Substrate = 'kb',
  only = (_: GrantedScope) => true,
) {
  const scopes = (await readableScopes(sql, grant, substrate)).filter(only);
  const inEachScope = async (find: (scope: GrantedScope) => Promise<Chunk[]>) =>
    (await Promise.all(scopes.map(async (scope) => stamped(scope, await find(scope))))).flat();

  return {
    scopes,

    /** The re-check: of what an index names, only rows that exist under this Grant come back. */
    readBack: (refs: readonly ChunkRef[]) =>
      inEachScope((scope) =>
        findInSlices(
          refs.filter(({ scopeId }) => scopeId === scope.id).map(({ seq }) => seq),
          (seqs) => sql.chunk.findMany({ where: { ...within(scope), seq: { in: seqs } } }),
        ),
      ),

    async byId(id: string) {
      return (await inEachScope((scope) => sql.chunk.findMany({ where: { ...within(scope), id } })))[0];
    },

    async list(offset: number, limit: number) {
      const chunks: StampedChunk[] = [];
      let total = 0;
      for (const scope of scopes) {
        const where = within(scope);
        const skip = Math.max(0, offset - total);
        const size = await sql.chunk.count({ where });
        total += size;
        if (skip >= size || chunks.length === limit) continue;
        const take = limit - chunks.length;
        chunks.push(
          ...stamped(scope, await sql.chunk.findMany({ where, orderBy: { seq: 'asc' }, skip, take })),
        );
      }
      return { chunks, total };
    },

    async classes() {
      const found = await Promise.all(
        scopes.map((scope) =>
          sql.chunk.groupBy({
            by: ['className', 'extends'],
            where: { ...within(scope), className: { gt: '' } },
          }),
        ),
      );
      return found.flat();
    },

    /** A chunk that vector search cannot find yet, if there is any. */
    firstUnindexed: () =>
      sql.backlog.findFirst({
        where: {
          OR: scopes.map((scope) => ({ scopeId: scope.id, ...(scope.repos && { chunk: within(scope) }) })),
        },
        select: { error: true },
      }),
  };
}

export type ChunkReader = Awaited<ReturnType<typeof chunkReader>>;
