// A memory is one chunk of up to a million characters, so a count of rows says little of a page's size.
import { keyBy } from 'es-toolkit';
import type { Sql } from './database';
import type { Chunk } from './generated/client';
import { inPages } from './tables';

const PAGE = { rows: 500, bytes: 2 ** 24 };

export const CHUNK_SIZE = { seq: true, byteCount: true } as const;
type Sized = Pick<Chunk, keyof typeof CHUNK_SIZE>;

function* seqsByPage(chunks: Sized[]) {
  const seqs: number[] = [];
  let bytes = 0;
  for (const { seq, byteCount } of chunks) {
    bytes += byteCount;
    if (seqs.push(seq) < PAGE.rows && bytes < PAGE.bytes) continue;
    yield seqs.splice(0);
    bytes = 0;
  }
  if (seqs.length > 0) yield seqs;
}

/** Reads the listed chunks whole, in the list's order, a page at a time. */
export async function* listedChunks(sql: Sql, scopeId: string, list: Sized[]) {
  for (const seqs of seqsByPage(list)) {
    const found = keyBy(
      await sql.chunk.findMany({ where: { scopeId, seq: { in: seqs } } }),
      ({ seq }) => seq,
    );
    const rows = seqs.flatMap((seq) => found[seq] ?? []);
    if (rows.length > 0) yield rows;
  }
}

/** Reads all of a scope's chunks, oldest first, a page at a time. */
export async function* chunkPages(sql: Sql, scopeId: string) {
  const sizes = (query: object) => sql.chunk.findMany({ ...query, select: CHUNK_SIZE });
  for await (const list of inPages(sizes, { scopeId }, 'seq')) yield* listedChunks(sql, scopeId, list);
}
