import pLimit from 'p-limit';
import { allEnded } from '@/server/core/all-ended';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { JournalHead } from '@/server/core/journal-entry';
import { segmentName, toLine } from '@/server/core/journal-lines';
import { fromNow, MINUTE_MS } from '@/server/core/time';
import type { Engine } from './engines/engine';
import type { Journal } from './journal';

/** Stores a segment, named `stream/name`, whole or not at all. */
export type PutSegment = (segment: string, text: string) => Promise<void>;

const SEGMENT = { entries: 200, characters: 2 ** 18 };
/** Longer than a request to the target can be under way. */
const SETTLE_MS = 5 * MINUTE_MS;
const LATELY_MS = 2000;
const STREAMS_AT_ONCE = 8;
const LOCK = 'the journal';

/**
 * The journal of replicas, which have no lasting disk. A commit acknowledges, and one replica at a time writes the
 * outbox to the target. A segment is written again as it grows, and once more before its rows leave the outbox,
 * in case a replica that had lost the lock wrote an older copy over it.
 */
export class JournalInTarget implements Journal {
  readonly heads = new Map<string, JournalHead>();
  hasLostSegment = false;
  /** Set while the target has not been compared with the database. It throws if nothing may be written. */
  check: (() => Promise<void>) | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly put: PutSegment,
  ) {}

  async confirm(heads: Map<string, JournalHead>) {
    for (const [stream, { seq, kb, memory }] of heads)
      if (seq > (this.heads.get(stream)?.seq ?? 0)) this.heads.set(stream, { seq, kb, memory });
  }

  /** Takes note of what the target holds. Rows of a database that is older than that must not be written over it. */
  async adopt(shipped: Map<string, JournalHead>) {
    const { read, write } = this.engine;
    await this.confirm(shipped);
    for (const { stream, _max } of await read.outbox.groupBy({ by: ['stream'], _max: { seq: true } })) {
      const seq = shipped.get(stream)?.seq ?? 0;
      if (seq > (_max.seq ?? 0))
        await write((sql) => sql.outbox.deleteMany({ where: { stream, seq: { lte: seq } } }), LOCK);
    }
  }

  /** The last entry up to this one that still waits to be written. */
  async lastWaiting(stream: string, upTo: number): Promise<{ seq: number; at: string } | undefined> {
    const where = { stream, seq: { lte: upTo }, shippedAt: null };
    const row = await this.engine.read.outbox.findFirst({ where, orderBy: { seq: 'desc' } });
    return row ? JSON.parse(row.entry) : undefined;
  }

  flush() {
    return this.engine.locks.take(LOCK, (lost) => this.shipAll(lost));
  }

  /** As `flush`, unless a replica is at it already. Says whether the target is known to take entries. */
  async flushUnlessBusy() {
    const { read, locks } = this.engine;
    await this.confirm(new Map((await read.ledger.findMany()).map((ledger) => [ledger.stream, ledger])));
    if (await locks.tryTake(LOCK, (lost) => this.shipAll(lost).then(() => true))) return true;
    const where = { shippedAt: { gt: fromNow(-LATELY_MS) } };
    return (await read.outbox.findFirst({ where, select: { seq: true } })) !== null;
  }

  /** A segment that is on its way lands first, so that removing the stream's folder afterwards leaves nothing. */
  remove(stream: string) {
    return this.engine.locks.take(LOCK, async () => void this.heads.delete(stream));
  }

  private async shipAll(lost: AbortSignal) {
    const { outbox } = this.engine.read;
    await this.check?.();
    this.check = undefined;
    const aFewAtOnce = pLimit(STREAMS_AT_ONCE);
    const waiting = await outbox.groupBy({
      by: ['stream'],
      where: { shippedAt: null },
      _min: { seq: true },
      _max: { seq: true },
    });
    const ship = async ({ stream, _min, _max }: (typeof waiting)[number]) => {
      const before = await outbox.findFirst({
        where: { stream, seq: (_min.seq ?? 0) - 1 },
        select: { segment: true },
      });
      for (let seq = before?.segment ?? _min.seq ?? 0; seq <= (_max.seq ?? 0); )
        seq = await this.writeSegment(stream, seq, lost, { isFinal: false });
    };
    // First, because a tenant's entries may name a person that this one makes.
    for (const own of waiting.filter(({ stream }) => stream === DEPLOYMENT_CHAIN)) await ship(own);
    await allEnded(
      waiting.filter(({ stream }) => stream !== DEPLOYMENT_CHAIN).map((one) => aFewAtOnce(ship, one)),
    );

    const old = { shippedAt: { lt: fromNow(-SETTLE_MS) } };
    // Only each stream's oldest, so that what is left in the outbox has no gap.
    const settled = await outbox.groupBy({ by: ['stream'], where: old, _min: { segment: true } });
    const retire = async ({ stream, _min: { segment } }: (typeof settled)[number]) => {
      if (await outbox.findFirst({ where: { stream, segment, NOT: old }, select: { seq: true } })) return;
      await this.writeSegment(stream, segment ?? 0, lost, { isFinal: true });
    };
    await allEnded(settled.map((one) => aFewAtOnce(retire, one)));
  }

  /** Returns where the next segment starts. Where one ends depends on its rows alone, so all replicas agree. */
  private async writeSegment(
    stream: string,
    firstSeq: number,
    lost: AbortSignal,
    { isFinal }: { isFinal: boolean },
  ) {
    const { read, write } = this.engine;
    const knownSeq = this.heads.get(stream)?.seq ?? 0;
    const rows = await read.outbox.findMany({
      where: { stream, seq: { gte: firstSeq } },
      select: { seq: true, entry: true, shippedAt: true },
      orderBy: { seq: 'asc' },
      take: SEGMENT.entries + 1,
    });
    const lines: string[] = [];
    for (let characters = 0; characters < SEGMENT.characters && lines.length < SEGMENT.entries; ) {
      const row = rows[lines.length];
      if (row?.seq !== firstSeq + lines.length) break;
      characters += row.entry.length;
      lines.push(toLine(row.entry));
    }
    const end = firstSeq + lines.length;
    const nextSeq = rows[lines.length]?.seq ?? Math.max(end, knownSeq + 1);
    const where = { stream, seq: { gte: firstSeq, lt: end } };
    const hasNews = rows.slice(0, lines.length).some(({ shippedAt }) => !shippedAt);
    // After a gap the database has gone back in time, and the target's copy may be the longer one.
    const isBeforeGap = nextSeq > end;
    if (isBeforeGap && lines.length > 0) this.hasLostSegment = true;
    if (!isBeforeGap && lines.length > 0 && (hasNews || isFinal)) {
      lost.throwIfAborted();
      await this.put(`${stream}/${segmentName(firstSeq)}`, lines.join(''));
    }
    if (hasNews && !isBeforeGap) {
      const data = { segment: firstSeq, shippedAt: new Date() };
      await write((sql) => sql.outbox.updateMany({ where: { ...where, shippedAt: null }, data }), LOCK);
    } else if (isFinal || isBeforeGap) {
      await write((sql) => sql.outbox.deleteMany({ where }), LOCK);
    }
    return rows.length > 0 ? nextSeq : Infinity;
  }
}
