import { range } from 'es-toolkit';
import { SHARED_TENANT } from '@/server/core/access';
import { sha256 } from '@/server/core/ids';
import { corpus } from './corpus';
import { modelWindow } from './pieces';

const SIZES = [[SHARED_TENANT, 10_000], ['large', 30_000], ...range(8).map((at) => [`middle-${at}`, 5000])];
const SMALL = { tenants: 100, chunks: 200 };
const HELD_OUT_PIECES = 15_000;

/** The tenant that is timed for each size. */
export const TIMED = { small: 'small-0', middle: 'middle-0', large: 'large' };

/** At a share below 1 there are fewer small tenants, and the others hold less. */
const sizesAt = (share) => [
  ...SIZES.map(([slug, chunks]) => [slug, Math.round(chunks * share)]),
  ...range(Math.ceil(SMALL.tenants * share)).map((at) => [`small-${at}`, SMALL.chunks]),
];

/** Two sentences from comments and prose for each identifier, as agents ask. None comes twice. */
function queriesIn(pieces) {
  const text = pieces.map(({ content }) => content).join('\n');
  const mixed = (pattern) =>
    [...new Set(text.match(pattern))]
      .map((query) => [sha256(query), query])
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, query]) => query);
  const sentences = mixed(/\b[A-Za-z][a-z]*(?:,? [a-z]+){4,11}\b/g);
  const names = mixed(/\b[a-z]+(?:[A-Z][a-z]+){1,4}\b/g);
  return sentences.flatMap((sentence, at) =>
    at % 2 === 0 && names[at / 2] ? [sentence, names[at / 2]] : sentence,
  );
}

/** Each tenant's pieces, at this share of 100,000. Queries come from pieces that no tenant has. */
export function workload(share) {
  const sizes = sizesAt(share);
  const pieces = corpus(Math.round(100_000 * share) + HELD_OUT_PIECES, modelWindow());
  const queries = queriesIn(pieces.splice(0, HELD_OUT_PIECES));
  const tenants = new Map(sizes.map(([slug, chunks]) => [slug, pieces.splice(0, chunks)]));
  return {
    tenants,
    /** The same tenants with a tenth as much. */
    tenth: new Map(sizesAt(share / 10).map(([slug, chunks]) => [slug, tenants.get(slug).slice(0, chunks)])),
    /** Each server is asked from a list of its own, so that none is asked anything twice. */
    queries() {
      const unasked = queries.values();
      return () => {
        const { value, done } = unasked.next();
        if (done) throw new Error(`All ${queries.length} queries have been asked.`);
        return value;
      };
    },
  };
}
