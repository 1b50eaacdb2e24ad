import { sumBy } from 'es-toolkit';
import type { PreparedChunk } from '@/server/core/chunk';

/** What may change on a chunk without a new row or a new vector. */
const MOVABLE = ['ordinal', 'lineStart', 'lineEnd', 'className', 'extends', 'details'] as const;

type PlacedChunk = PreparedChunk & { ordinal: number };
type Movable = Pick<PlacedChunk, (typeof MOVABLE)[number]>;
export type StoredChunk = Movable & Pick<PreparedChunk, 'id' | 'textHash' | 'byteCount'> & { seq: number };

/** Compares text as well as IDs, because a client's `hashInputs` may leave the content out. */
export function diffFile(stored: StoredChunk[], pushed: PreparedChunk[], keepUnsent: boolean) {
  const unsent = new Map(stored.map((chunk) => [chunk.id, chunk]));
  const added: PlacedChunk[] = [];
  const removed: StoredChunk[] = [];
  const moved: { seq: number; to: Movable }[] = [];
  let nextOrdinal = keepUnsent ? stored.length : 0;
  for (const chunk of pushed) {
    const old = unsent.get(chunk.id);
    unsent.delete(chunk.id);
    const placed = { ...chunk, ordinal: keepUnsent && old ? old.ordinal : nextOrdinal++ };
    if (old?.textHash !== chunk.textHash) {
      if (old) removed.push(old);
      added.push(placed);
    } else if (MOVABLE.some((field) => old[field] !== placed[field])) {
      const { ordinal, lineStart, lineEnd, className, details } = placed;
      moved.push({
        seq: old.seq,
        to: { ordinal, lineStart, lineEnd, className, extends: placed.extends, details },
      });
    }
  }
  const gone = keepUnsent ? removed : removed.concat([...unsent.values()]);
  return {
    added,
    removed: gone,
    moved,
    chunks: added.length - gone.length,
    bytes: sumBy(added, ({ byteCount }) => byteCount) - sumBy(gone, ({ byteCount }) => byteCount),
  };
}
