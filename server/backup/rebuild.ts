import { SUBSTRATES, type Substrate } from '@/server/core/access';
import { Refusal } from '@/server/core/errors';
import type { JournalEntry, Operation } from '@/server/core/journal-entry';
import { brokenConstraint } from '@/server/store/constraints';
import type { Loader } from '@/server/store/loader';
import { type Archive, unusable } from './archive';
import type { Base, Bases } from './bases';
import type { JournalReader } from './journal-reader';
import type { Progress } from './progress';
import { causeOf } from './read-faults';

/** Which state to build. The default is the latest, in which every deletion holds. */
export interface Point {
  substrate?: Substrate | undefined;
  at?: Date | undefined;
  /** Lets what users deleted after `at` come back. */
  reviveDeleted?: boolean | undefined;
  /** Leaves out what this job did, which undoes it. */
  withoutJob?: string | undefined;
  /** Goes on although journal entries are missing. */
  skipGaps?: boolean | undefined;
}

const OPERATIONS_PER_TRANSACTION = 1000;

const partOf = ({ op }: Operation) =>
  op === 'put' || op === 'remove' ? 'registry' : op.startsWith('memories') ? 'memory' : 'kb';

/** Access is always brought up to date. Content follows the point in time, but for deletions, which hold unless revived. */
function applies(operation: Operation, entry: JournalEntry, { at, reviveDeleted, withoutJob }: Point) {
  const part = partOf(operation);
  if (part === 'registry') return true;
  if (entry.job && (entry.job === withoutJob || part === 'kb')) return false;
  if (!at || new Date(entry.at) <= at || operation.op === 'memories.move') return true;
  return operation.op !== 'memories.put' && !entry.job && !reviveDeleted;
}

export async function loadPart(
  loader: Loader,
  archive: Archive,
  stream: string,
  { id, part }: Base,
  progress: Progress,
) {
  try {
    await loader.load(stream, progress.counting(archive.readPart(id, part)));
  } catch (error) {
    progress.advance(0);
    if (error instanceof Refusal) throw error;
    throw unusable(id, `${part.file}: ${causeOf(error)}`);
  }
}

/** Builds one stream's state in a database: its backed-up parts, then the journal from where each ends. */
export class Rebuild {
  /** Memories of the chosen time that a user has deleted since. */
  readonly deletedSince = new Set<string>();
  readonly gaps: string[] = [];
  replayed = 0;
  /** The journal had a gap, or the base was not known to be whole. */
  private mayLackRows = false;
  private readonly seqOf: Partial<Record<keyof Bases, number>> = {};
  private seq = 0;

  constructor(
    private readonly loader: Loader,
    private readonly journal: JournalReader,
    readonly stream: string,
    private readonly point: Point,
    private readonly progress: Progress,
  ) {}

  async load(archive: Archive, bases: Bases) {
    const wanted = SUBSTRATES.filter((substrate) => substrate === (this.point.substrate ?? substrate));
    // Content needs its tenant's row, which the journal would bring only later.
    if (!bases.registry) await this.loader.replay(this.stream, []);
    for (const name of ['registry', ...wanted] as const) {
      const base = bases[name];
      // With no files to bring back, the journal is only asked for the repos' sizes, from wherever the registry ends.
      this.seqOf[name] = (base ?? bases.registry)?.part.ledger.seq ?? 0;
      if (base) await loadPart(this.loader, archive, this.stream, base, this.progress);
    }
    this.mayLackRows = bases.memory?.part.isShort ?? false;
    this.seq = Math.min(...Object.values(this.seqOf));
    if (bases.registry) await this.loader.replay(this.stream, [], bases.registry.part.ledger);
  }

  /** For a database that already holds everything up to an entry. */
  startAt(seq: number) {
    this.seq = seq;
    this.mayLackRows = true;
    Object.assign(this.seqOf, { registry: seq, kb: seq, memory: seq });
  }

  /** Replays what has been journalled since the last call. `lastSeq` is where the journal is known to end. */
  async catchUp(lastSeq?: number) {
    if (lastSeq !== undefined && lastSeq <= this.seq) return;
    let operations: Operation[] = [];
    let head: JournalEntry | undefined;
    const flush = async () => {
      if (head) await this.replay(operations, head);
      operations = [];
      this.progress.advance(0);
    };
    for await (const entry of this.journal.entries(this.stream, this.seq)) {
      if (entry.seq > (lastSeq ?? Infinity)) break;
      this.expect(entry.seq - 1);
      for (const operation of entry.operations) {
        if (entry.seq <= (this.seqOf[partOf(operation)] ?? Infinity)) continue;
        if (
          operation.op === 'memories.delete' &&
          !entry.job &&
          this.point.at &&
          new Date(entry.at) > this.point.at
        ) {
          await flush();
          for (const id of await this.loader.memoryIds(this.stream, operation.ownerId, operation.match))
            this.deletedSince.add(id);
        }
        if (applies(operation, entry, this.point)) operations.push(operation);
      }
      [head, this.seq] = [entry, entry.seq];
      this.replayed += 1;
      // A restore's entry may hold hundreds of memories.
      if (operations.length >= OPERATIONS_PER_TRANSACTION || entry.job) await flush();
    }
    await flush();
    this.expect(lastSeq ?? Math.max(...Object.values(this.seqOf)));
  }

  private async replay(operations: Operation[], head: JournalEntry) {
    try {
      await this.loader.replay(
        this.stream,
        operations,
        head.seq > (this.seqOf.registry ?? 0) ? head : undefined,
      );
    } catch (error) {
      const broken = brokenConstraint(error);
      if (!broken) throw error;
      throw new Refusal(
        'CONFLICT',
        `The journal of ${this.stream} cannot be replayed up to entry ${head.seq}: ${broken}. Nothing was changed.`,
      );
    }
  }

  finish() {
    return this.loader.finish(this.stream, { mayLackRows: this.mayLackRows });
  }

  /** Refuses, or notes a gap, if the journal has not reached this entry. */
  expect(seq: number) {
    if (seq <= this.seq) return;
    const gap = `The journal of ${this.stream} lacks entries ${this.seq + 1} to ${seq}.`;
    this.seq = seq;
    this.gaps.push(gap);
    this.mayLackRows = true;
    if (this.point.skipGaps) return;
    throw new Refusal(
      'CONFLICT',
      `${gap} They may have held memories, deletions or revocations, so nothing was changed. To go on without them, choose to skip gaps.`,
    );
  }
}
