import pLimit from 'p-limit';
import { Refusal } from '@/server/core/errors';
import { type JournalEntry, type JournalHead, journalEntry } from '@/server/core/journal-entry';
import { firstSeqOf, fromLine } from '@/server/core/journal-lines';
import { linesOf } from '@/server/core/lines';
import { FORMAT_VERSION } from '@/server/core/rows';
import type { Cipher } from './cipher';
import type { Target } from './target';

/** A folder of journal streams: the one in the home, or its copy in the backup target. */
export interface JournalPlace {
  target: Target;
  folder: string;
}

export async function segmentsOf({ target, folder }: JournalPlace, stream: string) {
  const names = (await target.list(`${folder}/${stream}`)).filter((name) => firstSeqOf(name) > 0).sort();
  return names.map((name, at) => ({
    target,
    key: `${folder}/${stream}/${name}`,
    firstSeq: firstSeqOf(name),
    /** It holds nothing after this. */
    lastSeq: firstSeqOf(names[at + 1] ?? '') - 1 || Infinity,
  }));
}

function parseEntry(json: string): JournalEntry {
  const sent = JSON.parse(json);
  if (sent.version > FORMAT_VERSION)
    throw new Refusal('CONFLICT', 'A newer Bulkhead wrote the journal. Nothing was changed.');
  return journalEntry.parse(sent);
}

/** Reads the journal from all its places as one. Where they overlap, an entry comes once. */
export class JournalReader {
  constructor(
    readonly places: JournalPlace[],
    private readonly cipher: Cipher,
  ) {}

  async streams() {
    const names = await Promise.all(this.places.map(({ target, folder }) => target.list(folder)));
    return [...new Set(names.flat())].filter((name) => /^[\w-]+$/.test(name));
  }

  /** The last entry of each stream. */
  async heads() {
    const heads = new Map<string, JournalHead>();
    const aFewAtOnce = pLimit(16);
    const find = async (stream: string) => {
      const segments = (await Promise.all(this.places.map((place) => segmentsOf(place, stream)))).flat();
      for (const firstSeq of segments.map((segment) => segment.firstSeq).sort((a, b) => b - a)) {
        for await (const { seq, kb, memory } of this.entries(stream, firstSeq - 1))
          heads.set(stream, { seq, kb, memory });
        if (heads.has(stream)) return;
      }
    };
    await Promise.all((await this.streams()).map((stream) => aFewAtOnce(() => find(stream))));
    return heads;
  }

  /** In order. A gap in the numbers means that entries were lost or damaged. */
  async *entries(stream: string, afterSeq: number): AsyncGenerator<JournalEntry> {
    const segments = (await Promise.all(this.places.map((place) => segmentsOf(place, stream)))).flat();
    const needed = segments.filter(({ lastSeq }) => lastSeq > afterSeq);
    let last = afterSeq;
    for (const firstSeq of [...new Set(needed.map((segment) => segment.firstSeq))].sort((a, b) => a - b)) {
      // Copies of one segment are read together, so that one makes up for the other's damage.
      const found = new Map<number, JournalEntry>();
      for (const { target, key } of needed.filter((segment) => segment.firstSeq === firstSeq)) {
        for await (const line of linesOf(await this.cipher.decrypt(key, await target.get(key)))) {
          const json = fromLine(line);
          const entry = json && parseEntry(json);
          if (entry && entry.seq > last) found.set(entry.seq, entry);
        }
      }
      for (const entry of [...found.values()].sort((a, b) => a.seq - b.seq)) {
        last = entry.seq;
        yield entry;
      }
    }
  }
}
