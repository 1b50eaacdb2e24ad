import { join } from 'node:path';
import { Readable } from 'node:stream';
import { messageOf } from '@/server/core/errors';
import { repeat } from '@/server/core/repeat';
import type { Journal, JournalTarget } from '@/server/store/journal';
import { type JournalPlace, type JournalReader, segmentsOf } from './journal-reader';
import type { Vault } from './vault';

const SHIP_MS = 1000;

/** Where the store keeps its journal: a folder in the home with a copy in the target, or the target alone. */
export function journalPlaces({ archive: { cipher }, local, shipped, journal, shippedJournal }: Vault) {
  const targetAt = (place: JournalPlace, reader: JournalReader): JournalTarget => ({
    async put(segment, bytes) {
      const [key, body] = [`${place.folder}/${segment}`, Readable.from([bytes], { objectMode: false })];
      if (place === local) return place.target.put(key, body);
      return place.target.put(key + cipher.suffix, await cipher.encrypt(body));
    },
    firstSeqs: async (stream) => (await segmentsOf(place, stream)).map(({ firstSeq }) => firstSeq),
    heads: () => reader.heads(),
    entry: (stream, seq) => reader.entry(stream, seq),
  });
  return {
    folder: join(local.target.location, local.folder),
    copy: shipped && shippedJournal && targetAt(shipped, shippedJournal),
    alone: targetAt(shipped ?? local, journal),
  };
}

/** Keeps the backup target's copy of the journal within seconds of the database. */
export function startShipping(journal: Journal | undefined) {
  let failure: { since: Date; cause: string } | undefined;

  const rounds = repeat('Shipping the journal', SHIP_MS, async () => {
    try {
      if (await journal?.ship()) failure = undefined;
    } catch (error) {
      failure = { since: failure?.since ?? new Date(), cause: messageOf(error) };
    }
  });
  return { failure: () => failure, now: rounds.now, stop: () => rounds.now().then(rounds.stop) };
}

export type Shipping = ReturnType<typeof startShipping>;
