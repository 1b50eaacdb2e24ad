import { sum } from 'es-toolkit';

export const CUTOFF = 10;

const discounted = (gains: number[]) =>
  sum(gains.slice(0, CUTOFF).map((gain, at) => gain / Math.log2(at + 2)));

/** nDCG with linear gain, and the reciprocal rank of the first relevant document, both at the cutoff. */
export function judge(ranking: string[], gains: Map<string, number>) {
  const found = ranking.slice(0, CUTOFF).map((id) => gains.get(id) ?? 0);
  const rank = found.findIndex((gain) => gain > 0) + 1;
  return {
    ndcg: discounted(found) / discounted([...gains.values()].sort((a, b) => b - a)),
    reciprocalRank: rank > 0 ? 1 / rank : 0,
  };
}
