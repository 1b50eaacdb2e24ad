import { badField, notFound } from '@/server/core/errors';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import {
  MEMORY_KIND,
  SUMMARY_PREFIX,
  type SummaryCategory,
  summaryId,
  summaryKind,
} from '@/server/core/memory';
import { type PageRequest, toPage } from '@/server/core/page';
import { stamped } from './chunks';
import { cursorOf, readCursor } from './cursor';
import type { Database } from './database';
import type { Prisma } from './generated/client';
import { readableScopes } from './scopes';

interface Window {
  offset: number;
  limit: number;
}

/** Every id that starts with the prefix, as a range that the index can seek: a backquote follows the underscore. */
const SUMMARY_IDS = { gte: SUMMARY_PREFIX, lt: `${SUMMARY_PREFIX.slice(0, -1)}\`` };

const MOST_PAGE_MIB = 64;

/** A shorter page than was asked for would make a client that steps by its limit skip memories. */
function refuseLargePage(sizes: { byteCount: number }[]) {
  let bytes = 0;
  for (const [fitting, { byteCount }] of sizes.entries()) {
    bytes += byteCount;
    if (bytes > MOST_PAGE_MIB * 2 ** 20)
      throw badField(
        'limit',
        `limit: this page would pass ${MOST_PAGE_MIB} MiB, so ask for at most ${fitting}`,
      );
  }
}

/** Reads memories from the scopes that the Grant reaches, or from one of them. */
export async function memoryReader({ read: sql }: Database, grant: TenantGrant, scopeId?: string) {
  const scopes = (await readableScopes(sql, grant, 'memory')).filter(({ id }) => id === (scopeId ?? id));
  if (scopeId && scopes.length === 0) throw notFound('session');
  const inScopes = { scopeId: { in: scopes.map(({ id }) => id) } };
  const scopeOf = (row: { scopeId: string }) => scopes.find(({ id }) => id === row.scopeId) as GrantedScope;

  async function window(filter: Prisma.ChunkWhereInput, order: Prisma.SortOrder, { offset, limit }: Window) {
    const where = { ...filter, ...inScopes };
    const page = { where, orderBy: [{ ingestedAt: order }, { seq: order }], skip: offset, take: limit };
    refuseLargePage(await sql.chunk.findMany({ ...page, select: { byteCount: true } }));
    const rows = await sql.chunk.findMany(page);
    return {
      rows: rows.flatMap((row) => stamped(scopeOf(row), [row])),
      total: await sql.chunk.count({ where }),
    };
  }

  function after(cursor: string | undefined): Prisma.MemorySessionWhereInput {
    if (!cursor) return {};
    const { time, ties } = readCursor(cursor);
    const [scopeId = '', ...id] = ties;
    return {
      lastAt: { lte: time },
      OR: [
        { lastAt: { lt: time } },
        { id: { lt: id.join('~') } },
        { id: id.join('~'), scopeId: { lt: scopeId } },
      ],
    };
  }

  return {
    scopes,

    ofSession: (sessionId: string, page: Window) =>
      window({ repoSlug: sessionId, kind: MEMORY_KIND }, 'asc', page),

    summaries: (
      filter: { category?: SummaryCategory; agentIdentity?: string; sessionId?: string },
      page: Window,
    ) =>
      window(
        {
          id: filter.sessionId ? summaryId(filter.sessionId) : SUMMARY_IDS,
          kind: filter.category && summaryKind(filter.category),
          originName: filter.agentIdentity?.replace(/^@/, ''),
        },
        'desc',
        page,
      ),

    async owners() {
      const named = await sql.identity.findMany({
        where: { id: { in: scopes.map(({ ownerId }) => ownerId) } },
        select: { id: true, name: true },
      });
      return scopes.map(({ id, ownerId, visibility }) => ({
        scope: id,
        visibility,
        owner: named.find(({ id }) => id === ownerId) ?? null,
      }));
    },

    /** Newest first, each with its summary if it has one. */
    async sessions({ cursor, limit }: PageRequest) {
      const orderBy = [{ lastAt: 'desc' }, { id: 'desc' }, { scopeId: 'desc' }] as const;
      const rows = await sql.memorySession.findMany({
        where: { AND: [inScopes, after(cursor)] },
        orderBy: [...orderBy],
        take: limit + 1,
      });
      const { items, nextCursor } = toPage(rows, limit, ({ lastAt, scopeId, id }) =>
        cursorOf(lastAt, scopeId, id),
      );
      const summaries = await sql.chunk.findMany({
        where: { ...inScopes, id: { in: items.map(({ id }) => summaryId(id)) } },
      });
      const summaryOf = ({ id, scopeId }: (typeof items)[number]) =>
        summaries.find((row) => row.scopeId === scopeId && row.repoSlug === id);
      return { items: items.map((session) => ({ ...session, summary: summaryOf(session) })), nextCursor };
    },
  };
}
