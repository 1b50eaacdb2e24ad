import { uniq } from 'es-toolkit';
import type { Embedding } from '@/server/core/chunk';
import type { ScopeKey } from '@/server/core/grant';
import { inSlices, type Sql } from './database';

export interface Placed {
  sql: Sql;
  scope: ScopeKey;
}

/** So that chunks which are moved or restored need no embedding. */
export function copyVectors(from: Placed, to: Placed, chunks: { textHash: string }[]) {
  return inSlices(uniq(chunks.map(({ textHash }) => textHash)), async (slice) => {
    const among = ({ scope }: Placed) => ({ scopeId: scope.id, textHash: { in: slice } });
    const present = await to.sql.vector.findMany({ where: among(to), select: { textHash: true } });
    const known = new Set(present.map(({ textHash }) => textHash));
    const vectors = (await from.sql.vector.findMany({ where: among(from) })).filter(
      ({ textHash }) => !known.has(textHash),
    );
    await to.sql.vector.createMany({ data: vectors.map((vector) => ({ ...vector, scopeId: to.scope.id })) });
  });
}

export function pack(embedding: Embedding) {
  const rows = embedding.map((row) => new Uint8Array(row.buffer, row.byteOffset, row.byteLength));
  return { windows: embedding.length, data: new Uint8Array(Buffer.concat(rows)) };
}
