import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '@/server/core/errors';
import { segmentName } from '@/server/core/journal-lines';
import { repeat } from '@/server/core/repeat';
import type { JournalFiles } from '@/server/store/journal-files';
import { type JournalPlace, segmentsOf } from './journal-reader';
import { isMissing } from './target';
import type { Vault } from './vault';

const SHIP_MS = 1000;

/** Keeps the backup target's copy of the journal within seconds of the one in the home. */
export function startShipping(
  { archive, local, shippedJournal }: Vault,
  shipped: JournalPlace,
  files: JournalFiles,
  uncheckedSeqs: Map<string, number> | undefined,
) {
  let hasCompared = false;
  let failure: { since: Date; cause: string } | undefined;

  /** The last process may have stopped before it shipped its last segments whole. */
  async function findUnshipped() {
    for (const [stream, { seq }] of (uncheckedSeqs && (await shippedJournal?.heads())) ?? []) {
      if (seq <= (uncheckedSeqs?.get(stream) ?? 0)) continue;
      throw new Error(
        'The target holds a later journal than this home started with, so nothing is shipped over it. Restore from the target into a new home.',
      );
    }
    for (const stream of files.heads.keys()) {
      const there = (await segmentsOf(shipped, stream)).map(({ firstSeq }) => firstSeq).slice(0, -1);
      for (const { firstSeq } of await segmentsOf(local, stream)) {
        if (!there.includes(firstSeq)) files.grown.add(`${stream}/${segmentName(firstSeq)}`);
      }
    }
  }

  async function ship(segment: string) {
    // Taken off the list first, so that an entry which arrives meanwhile puts it back.
    files.grown.delete(segment);
    try {
      const bytes = await buffer(await local.target.get(`${local.folder}/${segment}`));
      await shipped.target.put(
        `${shipped.folder}/${segment}${archive.cipher.suffix}`,
        await archive.cipher.encrypt(Readable.from([bytes], { objectMode: false })),
      );
    } catch (error) {
      if (isMissing(error)) return;
      files.grown.add(segment);
      throw error;
    }
  }

  async function shipAll() {
    try {
      if (!hasCompared) await findUnshipped();
      hasCompared = true;
      // In order, so that the copy never has a later segment without the whole of an earlier one.
      for (const segment of [...files.grown].sort()) await ship(segment);
      failure = undefined;
    } catch (error) {
      failure = { since: failure?.since ?? new Date(), cause: messageOf(error) };
    }
  }

  const rounds = repeat('Shipping the journal', SHIP_MS, shipAll);
  return { failure: () => failure, now: rounds.now, stop: () => rounds.now().then(rounds.stop) };
}

export type Shipping = ReturnType<typeof startShipping>;
