import { FAULTS } from './faults';

const HOLD_MS = { least: 300, most: 2000 };
const CALM_MS = { least: 200, most: 800 };
const SHARE_OF_PAIRS = 0.8;
/** The others go on at once, so that faults also meet a backlog. */
const SHARE_THAT_AWAITS_INDEXING = 0.1;

/**
 * Rounds of one fault or two, without end. First comes each kind alone. Then kinds are dealt from a shuffled deck,
 * which holds the variants of a kill half as often, because a start is what costs most.
 */
export function* rounds({ nodes }, random) {
  const hasReplicas = nodes.length > 1;
  const kinds = Object.keys(FAULTS).filter((kind) => hasReplicas || !FAULTS[kind].needsReplicas);
  // The embedded Chroma lives and dies with its server.
  const targetOf = (kind) =>
    !hasReplicas && FAULTS[kind].target === 'chroma' ? 'node' : FAULTS[kind].target;
  const roundOf = (...names) => ({
    names,
    awaitsIndexing: random.chance(SHARE_THAT_AWAITS_INDEXING),
    node: random.oneOf(nodes),
    holdMs: random.between(HOLD_MS.least, HOLD_MS.most),
    calmMs: random.between(CALM_MS.least, CALM_MS.most),
  });

  for (const kind of random.shuffled(kinds)) yield { ...roundOf(kind), awaitsIndexing: true };
  for (;;) {
    const deck = random.shuffled(kinds.flatMap((kind) => (FAULTS[kind].isRarer ? [kind] : [kind, kind])));
    while (deck.length > 0) {
      const kind = deck.pop();
      const partner = deck.findIndex((other) => targetOf(other) !== targetOf(kind));
      yield roundOf(kind, ...(partner >= 0 && random.chance(SHARE_OF_PAIRS) ? deck.splice(partner, 1) : []));
    }
  }
}
