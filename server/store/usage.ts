import { Refusal } from '@/server/core/errors';
import type { Sql } from './database';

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
    memories: 0,
  };
}

/** Opened inside the writing transaction, so two pushes cannot both spend the last of a quota. */
export async function openQuota(sql: Sql, tenantId: string) {
  const { status, maxChunks, maxBytes } = await sql.tenant.findUniqueOrThrow({ where: { id: tenantId } });
  if (status !== 'active') throw new Refusal('FORBIDDEN', `The tenant was ${status} during the push.`);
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
