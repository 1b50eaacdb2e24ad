import { uniqBy } from 'es-toolkit';
import { type Hit, type KeywordHit, keyOfChunk } from '@/server/core/chunk';

const VECTOR_SHARE = 0.6;
/** Added to a score that runs to 1. A definition outranks all else; a phrase, all but a much better match. */
const LEAD = { name: 2, phrase: 0.5 };

const leadOf = ({ exact }: KeywordHit) => (exact ? LEAD[exact] : 0);

/** Keeps each chunk's best hit, best first. A long chunk has one hit for each of its windows. */
export const bestFirst = (hits: Hit[]) =>
  uniqBy(
    hits.toSorted((a, b) => b.score - a.score),
    keyOfChunk,
  );

export function exactFirst(byKeyword: KeywordHit[]): Hit[] {
  const best = byKeyword[0]?.score || 1;
  return bestFirst(byKeyword.map((hit) => ({ ...hit, score: hit.score + best * leadOf(hit) })));
}

function scaled(hits: Hit[], floor: number, share: number): Hit[] {
  const span = (hits[0]?.score ?? 0) - floor;
  return hits.map((hit) => ({ ...hit, score: span > 0 ? (share * (hit.score - floor)) / span : share }));
}

/**
 * Adds two rankings' scores, each scaled to run from what a chunk outside the ranking may have to the best.
 * Unlike fusing by rank, this keeps a clear lead in one of them.
 */
export function fuse(byVector: Hit[], byKeyword: KeywordHit[], depth: number): Hit[] {
  const floorOf = (hits: Hit[]) => hits[depth - 1]?.score ?? 0;
  const totals = new Map<string, Hit>();
  for (const hit of [
    ...scaled(byVector.slice(0, depth), floorOf(byVector), VECTOR_SHARE),
    ...scaled(byKeyword.slice(0, depth), floorOf(byKeyword), 1 - VECTOR_SHARE),
    ...byKeyword.filter(leadOf).map((hit) => ({ ...hit, score: leadOf(hit) })),
  ]) {
    totals.set(keyOfChunk(hit), { ...hit, score: hit.score + (totals.get(keyOfChunk(hit))?.score ?? 0) });
  }
  return bestFirst([...totals.values()]);
}
