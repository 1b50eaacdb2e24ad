import { createHash } from 'node:crypto';
import { sumBy } from 'es-toolkit';

/** A stream of choices that its name alone decides. */
export function randomStream(...name) {
  let drawn = 0;
  const next = () => createHash('md5').update(`${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (share) => next() < share,
    oneOf: (items) => items[between(0, items.length - 1)],
    shuffled: (items) =>
      items
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),

    /** One of `[weight, item]`. */
    weighted(entries) {
      let left = next() * sumBy(entries, ([weight]) => weight);
      for (const [weight, item] of entries) {
        left -= weight;
        if (left < 0) return item;
      }
    },

    /** A stream of its own, so that what it draws, and when, shifts nothing in this one. */
    fork: () => randomStream(...name, drawn++),
  };
}
