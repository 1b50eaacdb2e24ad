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

export function unpack({ windows, data }: { windows: number; data: Uint8Array }): Embedding {
  // Copied, because a float view needs an aligned buffer.
  const floats = new Float32Array(new Uint8Array(data).buffer);
  const width = floats.length / windows;
  return Array.from({ length: windows }, (_, row) => floats.subarray(row * width, (row + 1) * width));
}
