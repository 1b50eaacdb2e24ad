import { uniqBy } from 'es-toolkit';
import { type Hit, keyOfChunk } from '@/server/core/chunk';

const VECTOR_SHARE = 0.6;

/** Keeps each chunk's best hit, best first. A long chunk has one hit for each of its windows. */
export const bestFirst = (hits: Hit[]) =>
  uniqBy(
    hits.toSorted((a, b) => b.score - a.score),
    keyOfChunk,
  );

function scaled(hits: Hit[], floor: number, share: number): Hit[] {
  const span = (hits[0]?.score ?? 0) - floor;
  return hits.map((hit) => ({ ...hit, score: span > 0 ? (share * (hit.score - floor)) / span : share }));
}

/**
 * Adds two rankings' scores, each scaled to run from what a chunk outside the ranking may have to the best.
 * Unlike fusing by rank, this keeps a clear lead in one of them.
 */
export function fuse(byVector: Hit[], byKeyword: Hit[], depth: number): Hit[] {
  const floorOf = (hits: Hit[]) => hits[depth - 1]?.score ?? 0;
  const totals = new Map<string, Hit>();
  for (const hit of [
    ...scaled(byVector.slice(0, depth), floorOf(byVector), VECTOR_SHARE),
    ...scaled(byKeyword.slice(0, depth), floorOf(byKeyword), 1 - VECTOR_SHARE),
  ]) {
    totals.set(keyOfChunk(hit), { ...hit, score: hit.score + (totals.get(keyOfChunk(hit))?.score ?? 0) });
  }
  return bestFirst([...totals.values()]);
}
