import pLimit from 'p-limit';
import { allEnded } from '@/server/core/all-ended';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { segmentName } from '@/server/core/journal-lines';
import type { JournalTarget } from './journal';
import type { JournalFiles } from './journal-files';

/** One after another, many busy tenants would put the copy far behind. */
const STREAMS_AT_ONCE = 16;

const streamOf = (segment: string) => segment.slice(0, segment.indexOf('/'));

/** Returns one round of copying the journal in the home to the target. */
export function journalCopier(files: JournalFiles, target: JournalTarget) {
  const aFewAtOnce = pLimit(STREAMS_AT_ONCE);
  let hasCompared = false;

  /** The last process may have stopped before it shipped its last segments whole. */
  async function findUnshipped(stream: string) {
    const there = (await target.firstSeqs(stream)).slice(0, -1);
    for (const firstSeq of files.firstSeqs(stream)) {
      if (!there.includes(firstSeq)) files.grown.add(`${stream}/${segmentName(firstSeq)}`);
    }
  }

  async function ship(segment: string) {
    // Taken off the list first, so that an entry which arrives meanwhile puts it back.
    files.grown.delete(segment);
    try {
      const bytes = await files.read(segment);
      if (bytes) await target.put(segment, bytes);
    } catch (error) {
      files.grown.add(segment);
      throw error;
    }
  }

  /** So that the copy never has a later segment without the whole of an earlier one. */
  async function shipInOrder(segments: string[]) {
    for (const segment of segments) await ship(segment);
  }

  return async () => {
    if (!hasCompared)
      await allEnded([...files.heads.keys()].map((stream) => aFewAtOnce(findUnshipped, stream)));
    hasCompared = true;
    const byStream = Map.groupBy([...files.grown].sort(), streamOf);
    // First, because a tenant's entries may name a person that this one makes.
    await shipInOrder(byStream.get(DEPLOYMENT_CHAIN) ?? []);
    byStream.delete(DEPLOYMENT_CHAIN);
    await allEnded([...byStream.values()].map((segments) => aFewAtOnce(shipInOrder, segments)));
  };
}
