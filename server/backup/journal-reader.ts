import { constants } from 'node:buffer';
import pLimit from 'p-limit';
import { Refusal } from '@/server/core/errors';
import {
  type JournalEntry,
  type JournalHead,
  journalEntry,
  type Operation,
} from '@/server/core/journal-entry';
import { firstSeqOf, fromLine } from '@/server/core/journal-lines';
import { parseWithinLimits } from '@/server/core/json-limits';
import { linesOf } from '@/server/core/lines';
import { FORMAT_VERSION, KEYS, ROWS } from '@/server/core/rows';
import { parseRegistryRow } from '@/server/store/replay';
import type { Cipher } from './cipher';
import { causeOf } from './read-faults';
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
    /** It holds nothing after this. A plain and an encrypted copy can have the same first entry. */
    lastSeq:
      firstSeqOf(names.slice(at + 1, at + 3).find((next) => firstSeqOf(next) > firstSeqOf(name)) ?? '') - 1 ||
      Infinity,
  }));
}

/** The rows are parsed again as they are replayed, but only here is it known which line they stand in. */
function checkOperation(stream: string, operation: Operation) {
  if (operation.op === 'put') parseRegistryRow(stream, operation.table, operation.row);
  if (
    operation.op === 'remove' &&
    !KEYS[operation.table].every((column) => typeof operation.key[column] === 'string')
  )
    throw new Error(`it removes a ${operation.table} row without naming it`);
  if (
    operation.op === 'memories.put' &&
    operation.rows.some((row) => ROWS.chunk.parse(row).sourcePath !== '')
  )
    throw new Error('it holds a chunk that is no memory');
  if (operation.op === 'memories.move' && operation.heirId === operation.ownerId)
    throw new Error('it hands memories to their own owner');
}

function parseEntry(stream: string, json: string): JournalEntry {
  const sent = Object(parseWithinLimits(json));
  if (typeof sent.version === 'number' && sent.version > FORMAT_VERSION)
    throw new Error('a newer Bulkhead wrote it');
  const entry = journalEntry.parse(sent);
  for (const operation of entry.operations) checkOperation(stream, operation);
  return entry;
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

  async entry(stream: string, seq: number) {
    for await (const entry of this.entries(stream, seq - 1)) return entry.seq === seq ? entry : undefined;
    return undefined;
  }

  /** In order. A gap in the numbers means that entries were lost or damaged. */
  async *entries(stream: string, afterSeq: number): AsyncGenerator<JournalEntry> {
    const segments = (await Promise.all(this.places.map((place) => segmentsOf(place, stream)))).flat();
    const needed = segments.filter(({ lastSeq }) => lastSeq > afterSeq);
    let last = afterSeq;
    for (const firstSeq of [...new Set(needed.map((segment) => segment.firstSeq))].sort((a, b) => a - b)) {
      // Copies of one segment are read together, so that one makes up for the other's damage.
      const copies = needed.filter((segment) => segment.firstSeq === firstSeq);
      const found = new Map<number, JournalEntry>();
      let failure: unknown;
      for (const copy of copies) {
        try {
          for await (const entry of this.entriesIn(stream, copy))
            if (entry.seq > last) found.set(entry.seq, entry);
        } catch (error) {
          failure ??= error;
        }
      }
      // A copy that cannot be read is passed over only if the entries that it may hold are all there.
      const lastSeq = Math.min(...copies.map((copy) => copy.lastSeq));
      if (
        failure &&
        [...found.keys()].filter((seq) => seq <= lastSeq).length < lastSeq - Math.max(last, firstSeq - 1)
      )
        throw failure;
      for (const entry of [...found.values()].sort((a, b) => a.seq - b.seq)) {
        last = entry.seq;
        yield entry;
      }
    }
  }

  private async *entriesIn(stream: string, { target, key }: { target: Target; key: string }) {
    const stored = await target.get(key);
    let number = 1;
    try {
      // One entry of a restore may hold hundreds of the largest memories.
      for await (const line of linesOf(await this.cipher.decrypt(key, stored), constants.MAX_STRING_LENGTH)) {
        const json = fromLine(line);
        if (json) yield parseEntry(stream, json);
        number += 1;
      }
    } catch (error) {
      throw new Refusal(
        'CONFLICT',
        `Line ${number} of ${key} in ${target.location} cannot be read: ${causeOf(error)}. Nothing was changed.`,
      );
    } finally {
      stored.destroy();
    }
  }
}
