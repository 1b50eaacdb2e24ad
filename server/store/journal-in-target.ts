import pLimit from 'p-limit';
import { allEnded } from '@/server/core/all-ended';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { segmentName, toLine } from '@/server/core/journal-lines';
import { fromNow, MINUTE_MS } from '@/server/core/time';
import type { Engine } from './engines/engine';
import { type Heads, type Journal, type JournalTarget, ledgerSeqs, requireNothingLater } from './journal';

const SEGMENT = { entries: 200, characters: 2 ** 18 };
/** Longer than a request to the target can be under way. */
const SETTLE_MS = 5 * MINUTE_MS;
const LATELY_MS = 2000;
/** Many rounds of shipping, so that a slow one misses nothing. */
const FOLLOWED_MS = 10_000;
const STREAMS_AT_ONCE = 8;
const LOCK = 'the journal';

/**
 * The journal of replicas, which have no lasting disk. A commit acknowledges, and one replica at a time writes the
 * outbox to the target. A segment is written again as it grows, and once more before its rows leave the outbox,
 * in case a replica that had lost the lock wrote an older copy over it.
 */
export class JournalInTarget implements Journal {
  readonly heads: Heads = new Map();
  hasLostSegment = false;
  private isTargetTrusted = true;
  private readAllLedgersAt = -Infinity;

  constructor(
    private readonly engine: Engine,
    private readonly target: JournalTarget,
  ) {}

  async confirm(heads: Heads) {
    for (const [stream, { seq, kb, memory }] of heads)
      if (seq > (this.heads.get(stream)?.seq ?? 0)) this.heads.set(stream, { seq, kb, memory });
  }

  /** Rows of a database that is older than the target must not be written over it. */
  async meetTarget() {
    const { read, write } = this.engine;
    const shipped = await this.target.heads();
    await this.requireSameHistory(shipped);
    await this.confirm(shipped);
    for (const { stream, _max } of await read.outbox.groupBy({ by: ['stream'], _max: { seq: true } })) {
      const seq = shipped.get(stream)?.seq ?? 0;
      if (seq > (_max.seq ?? 0))
        await write((sql) => sql.outbox.deleteMany({ where: { stream, seq: { lte: seq } } }), LOCK);
    }
    return shipped;
  }

  async distrustTarget() {
    this.isTargetTrusted = false;
  }

  /** Rows leave the outbox as they are shipped. */
  async tidy() {}

  flush() {
    return this.engine.locks.take(LOCK, (lost) => this.shipAll(lost));
  }

  /** As `flush`, unless a replica is at it already. */
  async ship() {
    const { read, locks } = this.engine;
    await this.followLedgers();
    if (await locks.tryTake(LOCK, (lost) => this.shipAll(lost).then(() => true))) return true;
    const where = { shippedAt: { gt: fromNow(-LATELY_MS) } };
    return (await read.outbox.findFirst({ where, select: { seq: true } })) !== null;
  }

  /** A segment that is on its way lands first, so that removing the stream's folder afterwards leaves nothing. */
  remove(stream: string) {
    return this.engine.locks.take(LOCK, async () => void this.heads.delete(stream));
  }

  /** Throws if the database has given other changes the numbers that the target already has. */
  private async requireSameHistory(shipped: Heads) {
    for (const [stream, head] of shipped) {
      const where = { stream, seq: { lte: head.seq }, shippedAt: null };
      const own = await this.engine.read.outbox.findFirst({ where, orderBy: { seq: 'desc' } });
      const theirs = own && (await this.target.entry(stream, own.seq));
      if (own && theirs && theirs.at !== JSON.parse(own.entry).at)
        throw new Error(
          'The target holds another history than this database, so nothing is shipped over it. Set a new BULKHEAD_BACKUP_URL, or restore from the target into a new database.',
        );
    }
  }

  /** Learns what other replicas have committed. The outbox says which streams have moved; all are read only seldom. */
  private async followLedgers() {
    const { outbox, ledger } = this.engine.read;
    const now = performance.now();
    let where = {};
    if (now - this.readAllLedgersAt < MINUTE_MS) {
      const recent = await outbox.groupBy({
        by: ['stream'],
        where: { OR: [{ shippedAt: null }, { shippedAt: { gt: fromNow(-FOLLOWED_MS) } }] },
        _max: { seq: true },
      });
      const moved = recent.filter(({ stream, _max }) => (_max.seq ?? 0) > (this.heads.get(stream)?.seq ?? 0));
      if (moved.length === 0) return;
      where = { stream: { in: moved.map(({ stream }) => stream) } };
    } else {
      this.readAllLedgersAt = now;
    }
    await this.confirm(new Map((await ledger.findMany({ where })).map((row) => [row.stream, row])));
  }

  private async shipAll(lost: AbortSignal) {
    const { outbox } = this.engine.read;
    if (!this.isTargetTrusted) {
      const shipped = await this.target.heads();
      // Not where the ledgers stood at start, since other replicas may have shipped more.
      requireNothingLater(shipped, await ledgerSeqs(this.engine.read));
      await this.requireSameHistory(shipped);
      this.isTargetTrusted = true;
    }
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
      for (let seq = before?.segment ?? _min.seq ?? 0; seq <= (_max.seq ?? 0);)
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
    for (let characters = 0; characters < SEGMENT.characters && lines.length < SEGMENT.entries;) {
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
      await this.target.put(`${stream}/${segmentName(firstSeq)}`, Buffer.from(lines.join('')));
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
