import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { groupBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { allEnded } from '@/server/core/all-ended';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { messageOf } from '@/server/core/errors';
import { segmentName } from '@/server/core/journal-lines';
import { repeat } from '@/server/core/repeat';
import { JournalOnDisk } from '@/server/store/journal-on-disk';
import { type JournalPlace, segmentsOf } from './journal-reader';
import type { BackupParts } from './parts';
import { isMissing } from './target';
import type { Vault } from './vault';

const SHIP_MS = 1000;
/** One after another, many busy tenants would put the copy far behind. */
const STREAMS_AT_ONCE = 16;

export async function putSegment(
  { archive: { cipher }, shipped, local }: Vault,
  segment: string,
  bytes: Buffer,
) {
  const body = Readable.from([bytes], { objectMode: false });
  if (!shipped) return local.target.put(`${local.folder}/${segment}`, body);
  await shipped.target.put(`${shipped.folder}/${segment}${cipher.suffix}`, await cipher.encrypt(body));
}

/** Returns one round of copying the journal in the home to the target. */
function copyFromDisk(vault: Vault, shipped: JournalPlace, files: JournalOnDisk, check: () => Promise<void>) {
  const { local } = vault;
  let hasCompared = false;

  const aFewAtOnce = pLimit(STREAMS_AT_ONCE);

  /** The last process may have stopped before it shipped its last segments whole. */
  async function findUnshipped(stream: string) {
    const there = (await segmentsOf(shipped, stream)).map(({ firstSeq }) => firstSeq).slice(0, -1);
    for (const { firstSeq } of await segmentsOf(local, stream)) {
      if (!there.includes(firstSeq)) files.grown.add(`${stream}/${segmentName(firstSeq)}`);
    }
  }

  async function ship(segment: string) {
    // Taken off the list first, so that an entry which arrives meanwhile puts it back.
    files.grown.delete(segment);
    try {
      await putSegment(vault, segment, await buffer(await local.target.get(`${local.folder}/${segment}`)));
    } catch (error) {
      if (isMissing(error)) return;
      files.grown.add(segment);
      throw error;
    }
  }

  /** So that the copy never has a later segment without the whole of an earlier one. */
  async function shipInOrder(segments: string[]) {
    for (const segment of segments) await ship(segment);
  }

  return async () => {
    if (!hasCompared) {
      await check();
      await allEnded([...files.heads.keys()].map((stream) => aFewAtOnce(findUnshipped, stream)));
    }
    hasCompared = true;
    const streamOf = (segment: string) => segment.slice(0, segment.indexOf('/'));
    const { [DEPLOYMENT_CHAIN]: own = [], ...tenants } = groupBy([...files.grown].sort(), streamOf);
    // First, because a tenant's entries may name a person that this one makes.
    await shipInOrder(own);
    await allEnded(Object.values(tenants).map((segments) => aFewAtOnce(shipInOrder, segments)));
    return true;
  };
}

/** Keeps the backup target's copy of the journal within seconds of the database. */
export function startShipping({ vault, store: { journal }, checkTarget }: BackupParts) {
  const shipAll =
    journal instanceof JournalOnDisk
      ? vault.shipped && copyFromDisk(vault, vault.shipped, journal, checkTarget)
      : journal && (() => journal.flushUnlessBusy());
  if (!shipAll) return undefined;
  let failure: { since: Date; cause: string } | undefined;

  const rounds = repeat('Shipping the journal', SHIP_MS, async () => {
    try {
      if (await shipAll()) failure = undefined;
    } catch (error) {
      failure = { since: failure?.since ?? new Date(), cause: messageOf(error) };
    }
  });
  return { failure: () => failure, now: rounds.now, stop: () => rounds.now().then(rounds.stop) };
}

export type Shipping = NonNullable<ReturnType<typeof startShipping>>;
