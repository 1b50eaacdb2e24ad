import { uniqBy } from 'es-toolkit';
import { type Hit, type KeywordHit, keyOfChunk } from '@/server/core/chunk';

/** Meaning counts slightly more: exact names and phrases, where words do best, have a lead of their own. */
const VECTOR_SHARE = 0.55;
/** Added to a score that runs to 1. A definition outranks all else; a phrase, all but a much better match. */
const LEAD = { name: 2, phrase: 0.3 };

const byScore = (one: Hit, other: Hit) => other.score - one.score;

/** Keeps each chunk's best hit, best first. A long chunk has one hit for each of its windows. */
export const bestFirst = (hits: Hit[]) => uniqBy(hits.toSorted(byScore), keyOfChunk);

function added(...rankings: Hit[][]) {
  const totals = new Map<string, Hit>();
  for (const { scopeId, seq, score } of rankings.flat()) {
    const key = keyOfChunk({ scopeId, seq });
    totals.set(key, { scopeId, seq, score: score + (totals.get(key)?.score ?? 0) });
  }
  return [...totals.values()].sort(byScore);
}

const leads = (hits: KeywordHit[]) =>
  hits.flatMap((hit) => (hit.exact ? { ...hit, score: LEAD[hit.exact] } : []));

export const exactFirst = (byKeyword: KeywordHit[]) => added(byKeyword, leads(byKeyword));

/** How far each hit gets from what a chunk outside the ranking may score towards a perfect 1. */
function scaled(hits: Hit[], depth: number, share: number): Hit[] {
  const floor = hits[depth - 1]?.score ?? 0;
  return hits
    .slice(0, depth)
    .map((hit) => ({ ...hit, score: floor < 1 ? (share * (hit.score - floor)) / (1 - floor) : share }));
}

/**
 * Adds two rankings' scores. Unlike fusing by rank, or scaling by the best hit, this lets a ranking that
 * found only poor matches count for little.
 */
export const fuse = (byVector: Hit[], byKeyword: KeywordHit[], depth: number) =>
  added(scaled(byVector, depth, VECTOR_SHARE), scaled(byKeyword, depth, 1 - VECTOR_SHARE), leads(byKeyword));
