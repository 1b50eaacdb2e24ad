import { sumBy } from 'es-toolkit';

/** BM25's weight for a term that `withTerm` of `size` chunks hold. */
export const rarityOf = (withTerm: number, size: number) =>
  Math.log(1 + (size - withTerm + 0.5) / (withTerm + 0.5));

const LEADING = { shareOfWeight: 0.7, chunksPerResult: 5 };

/**
 * The rarest terms, enough of them to carry most of the query's weight and to find several times `limit`.
 * A chunk with none of them hardly ever ranks, and scoring all such chunks is most of a search's work.
 * Undefined where that takes every term.
 */
export function leadingTerms(terms: string[], chunksWithTerm: number[], size: number, limit: number) {
  const present = terms
    .map((term, at) => ({ term, chunks: chunksWithTerm[at] ?? 0 }))
    .filter(({ chunks }) => chunks > 0)
    .sort((a, b) => a.chunks - b.chunks);
  let weightWanted = LEADING.shareOfWeight * sumBy(present, ({ chunks }) => rarityOf(chunks, size));
  let chunksWanted = LEADING.chunksPerResult * limit;
  const leading: string[] = [];
  for (const { term, chunks } of present) {
    if (weightWanted <= 0 && chunksWanted <= 0) return leading;
    leading.push(term);
    weightWanted -= rarityOf(chunks, size);
    chunksWanted -= chunks;
  }
  return undefined;
}
