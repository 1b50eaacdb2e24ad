import { uniq } from 'es-toolkit';
import { allEnded } from '@/server/core/all-ended';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { Refusal } from '@/server/core/errors';
import { log } from '@/server/core/log';
import type { Engine } from './engines/engine';
import type { Journal } from './journal';
import { JournalFiles } from './journal-files';

const OUTBOX_PAGE = 200;

/** Copies committed entries from the outbox to the journal's files. All who wait share one sync. */
export class JournalOnDisk extends JournalFiles implements Journal {
  /** The last outbox row that is on disk. */
  private copiedUpTo = 0;
  private running: Promise<unknown> = Promise.resolve();
  private next: Promise<void> | undefined;

  constructor(
    folder: string,
    private readonly engine: Engine,
  ) {
    super(folder);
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

  private async copy() {
    try {
      for (let more = true; more; ) {
        const rows = await this.engine.read.outbox.findMany({
          where: { id: { gt: this.copiedUpTo } },
          orderBy: { id: 'asc' },
          take: OUTBOX_PAGE,
        });
        const entriesOf = (name: string) => rows.filter(({ stream }) => stream === name);
        // First, because a tenant's entries may name a person that this one makes.
        await this.append(DEPLOYMENT_CHAIN, entriesOf(DEPLOYMENT_CHAIN));
        await allEnded(
          uniq(rows.map(({ stream }) => stream)).map((stream) => this.append(stream, entriesOf(stream))),
        );
        this.copiedUpTo = rows.at(-1)?.id ?? this.copiedUpTo;
        more = rows.length === OUTBOX_PAGE;
      }
    } catch (err) {
      log.error({ err }, 'The journal cannot be written');
      const message =
        'The journal cannot be written, so this change is not confirmed, though it may take effect. Try again.';
      throw new Refusal('SERVICE_UNAVAILABLE', message, { retryAfterSeconds: 5 });
    }
  }
}
