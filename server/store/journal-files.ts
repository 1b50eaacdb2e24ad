import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { appendFile, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from '@/server/core/errors';
import type { JournalHead } from '@/server/core/journal-entry';
import { firstSeqOf, headOfLine, segmentName, toLine } from '@/server/core/journal-lines';
import { syncFolder } from '@/server/core/sync-folder';

const SEGMENT_BYTES = 2 ** 20;

const headOf = (json: string): JournalHead => {
  const { seq, kb, memory } = JSON.parse(json);
  return { seq, kb, memory };
};

/** The journal on disk: a folder of append-only segments for each stream. */
export class JournalFiles {
  readonly heads = new Map<string, JournalHead>();
  /** Segments, as `stream/name`, that have grown since someone last took them from here. */
  readonly grown = new Set<string>();
  /** A segment was deleted or changed while this process was writing to it. */
  hasLostSegment = false;
  private readonly open = new Map<string, { name: string; bytes: number }>();

  constructor(private readonly folder: string) {
    const streams = existsSync(folder)
      ? readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory())
      : [];
    for (const { name: stream } of streams) {
      for (const firstSeq of this.firstSeqs(stream).reverse()) {
        const lines = readFileSync(join(folder, stream, segmentName(firstSeq)), 'utf8').split('\n');
        const head = headOfLine(lines.findLast(headOfLine) ?? '');
        if (!head) continue;
        this.heads.set(stream, head);
        break;
      }
    }
  }

  /** Where each of a stream's segments starts, in order. */
  firstSeqs(stream: string) {
    const names = this.has(stream) ? readdirSync(join(this.folder, stream)) : [];
    return names
      .filter((name) => name.endsWith('.jsonl') && firstSeqOf(name) > 0)
      .sort()
      .map(firstSeqOf);
  }

  has(stream: string) {
    return statSync(join(this.folder, stream), { throwIfNoEntry: false })?.isDirectory() === true;
  }

  /** Undefined for a segment that has been pruned or erased. */
  read(segment: string) {
    return readFile(join(this.folder, segment)).catch((error) =>
      codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
    );
  }

  /** Resolves once the entries are on disk. Those that it already has are skipped. */
  async append(stream: string, entries: { seq: number; entry: string }[]) {
    const fresh = entries.filter(({ seq }) => seq > (this.heads.get(stream)?.seq ?? 0));
    const [first, last] = [fresh[0], fresh.at(-1)];
    if (!first || !last) return;
    const text = fresh.map(({ entry }) => toLine(entry)).join('');
    const current = this.open.get(stream);
    // Nothing is written after a line that may be torn: a failure or a restart starts a new segment.
    this.open.delete(stream);
    const found = current && (await stat(join(this.folder, stream, current.name)).catch(() => null));
    if (current && found?.size !== current.bytes) this.hasLostSegment = true;
    const goesOn = current && found?.size === current.bytes && current.bytes < SEGMENT_BYTES;
    const { name, bytes } = goesOn ? current : { name: segmentName(first.seq), bytes: 0 };
    const file = join(this.folder, stream, name);
    if (goesOn) {
      await appendFile(file, text, { flush: true });
    } else {
      const made = await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, text, { flush: true, mode: 0o600 });
      for (const folder of [dirname(file), ...(made ? [this.folder, dirname(this.folder)] : [])])
        await syncFolder(folder);
    }
    this.open.set(stream, { name, bytes: bytes + Buffer.byteLength(text) });
    this.heads.set(stream, headOf(last.entry));
    this.grown.add(`${stream}/${name}`);
  }

  async remove(stream: string) {
    this.heads.delete(stream);
    this.open.delete(stream);
    await rm(join(this.folder, stream), { recursive: true, force: true });
  }
}
