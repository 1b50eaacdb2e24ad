import { Refusal } from '@/server/core/errors';
import { MEMORY_KIND } from '@/server/core/memory';
import type { Sql } from './database';

export async function memoriesOf(sql: Sql, tenantId: string) {
  const { _sum } = await sql.memorySession.aggregate({
    where: { scope: { tenantId } },
    _sum: { memoryCount: true },
  });
  return _sum.memoryCount ?? 0;
}

/** In the whole deployment. It counts rows, because a session's own count still includes memories that were lost. */
export async function countMemories(sql: Sql) {
  const [found] = await sql.$queryRaw<{ count: bigint }[]>`SELECT count(*) AS "count" FROM "Chunk"
    WHERE "scopeId" IN (SELECT "id" FROM "Scope" WHERE "substrate" = 'memory') AND "kind" = ${MEMORY_KIND}`;
  return Number(found?.count ?? 0);
}

/** Asked inside the writing transaction, because either may begin while a request is under way. */
export async function requireWritable(sql: Sql, tenantId: string) {
  const tenant = await sql.tenant.findUniqueOrThrow({ where: { id: tenantId } });
  if (tenant.status !== 'active')
    throw new Refusal('FORBIDDEN', `The tenant has just been ${tenant.status}.`);
  await requireUnpaused(sql, tenantId);
  return tenant;
}

export async function requireUnpaused(sql: Sql, tenantId: string) {
  if (!(await sql.job.findFirst({ where: { pausedTenantId: tenantId }, select: { id: true } }))) return;
  throw new Refusal(
    'SERVICE_UNAVAILABLE',
    'This tenant is being restored, so writes are paused. Try again shortly.',
    { retryAfterSeconds: 5 },
  );
}

export async function usageOf(sql: Sql, tenantId: string) {
  const { _sum, _count } = await sql.repo.aggregate({
    where: { scope: { tenantId } },
    _sum: { fileCount: true, chunkCount: true, byteCount: true },
    _count: true,
  });
  return {
    repos: _count,
    files: _sum.fileCount ?? 0,
    chunks: _sum.chunkCount ?? 0,
    bytes: Number(_sum.byteCount ?? 0),
    memories: await memoriesOf(sql, tenantId),
  };
}

/** Opened inside the writing transaction, so two pushes cannot both spend the last of a quota. */
export async function openQuota(sql: Sql, tenantId: string) {
  const { maxChunks, maxBytes } = await requireWritable(sql, tenantId);
  const used =
    maxChunks === null && maxBytes === null ? { chunks: 0, bytes: 0 } : await usageOf(sql, tenantId);
  const quota = { chunks: maxChunks ?? Infinity, bytes: Number(maxBytes ?? Infinity) };
  return {
    /** Spends the growth, or names the quota that it would pass. Shrinking always works. */
    spend(growth: { chunks: number; bytes: number }): string | undefined {
      const passed = (['chunks', 'bytes'] as const).find(
        (unit) => growth[unit] > 0 && used[unit] + growth[unit] > quota[unit],
      );
      if (passed) return `${quota[passed].toLocaleString('en')} ${passed}`;
      used.chunks += growth.chunks;
      used.bytes += growth.bytes;
      return undefined;
    },
  };
}
