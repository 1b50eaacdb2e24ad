import { allEnded } from '@/server/core/all-ended';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { log } from '@/server/core/log';
import { Outage } from '@/server/core/outage';
import type { Engine } from './engines/engine';
import { type Heads, type Journal, type JournalTarget, ledgerSeqs, requireNothingLater } from './journal';
import { journalCopier } from './journal-copy';
import { JournalFiles } from './journal-files';

const OUTBOX_PAGE = 200;

/** Copies committed entries from the outbox to the journal's files. All who wait share one sync. */
export class JournalOnDisk extends JournalFiles implements Journal {
  /** The last outbox row that is on disk. */
  private copiedUpTo = 0;
  private running: Promise<unknown> = Promise.resolve();
  private next: Promise<void> | undefined;
  private readonly copyToTarget: (() => Promise<void>) | undefined;
  /** Where the database stood at start, while the target has not been compared with that. */
  private seqsAtStart: Map<string, number> | undefined;

  constructor(
    folder: string,
    private readonly engine: Engine,
    private readonly target: JournalTarget | undefined,
  ) {
    super(folder);
    this.copyToTarget = target && journalCopier(this, target);
  }

  confirm(): Promise<void> {
    this.next ??= this.running.then(() => {
      this.next = undefined;
      const copying = this.copy();
      this.running = copying.catch(() => {});
      return copying;
    });
    return this.next;
  }

  /** Also empties the outbox. */
  async flush() {
    await this.confirm();
    if (await this.engine.read.outbox.findFirst({ select: { id: true } }))
      await this.engine.write((sql) => sql.outbox.deleteMany({ where: { id: { lte: this.copiedUpTo } } }));
  }

  async tidy() {
    if (this.heads.keys().some((stream) => !this.has(stream))) this.hasLostSegment = true;
    await this.flush();
  }

  async ship() {
    if (this.seqsAtStart) requireNothingLater(await this.meetTarget(), this.seqsAtStart);
    this.seqsAtStart = undefined;
    await this.copyToTarget?.();
    return true;
  }

  async meetTarget(): Promise<Heads> {
    return (await this.target?.heads()) ?? new Map();
  }

  async distrustTarget() {
    this.seqsAtStart = await ledgerSeqs(this.engine.read);
  }

  private async copy() {
    try {
      for (let more = true; more;) {
        const rows = await this.engine.read.outbox.findMany({
          where: { id: { gt: this.copiedUpTo } },
          orderBy: { id: 'asc' },
          take: OUTBOX_PAGE,
        });
        const byStream = Map.groupBy(rows, ({ stream }) => stream);
        // First, because a tenant's entries may name a person that this one makes.
        await this.append(DEPLOYMENT_CHAIN, byStream.get(DEPLOYMENT_CHAIN) ?? []);
        await allEnded([...byStream].map(([stream, entries]) => this.append(stream, entries)));
        this.copiedUpTo = rows.at(-1)?.id ?? this.copiedUpTo;
        more = rows.length === OUTBOX_PAGE;
      }
    } catch (err) {
      log.error({ err }, 'The journal cannot be written');
      const message =
        'The journal cannot be written, so this change is not confirmed, though it may take effect. Try again.';
      throw new Outage('disk', message, err);
    }
  }
}
