import { z } from 'zod';
import { countTenants } from '@/server/core/access';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { Refusal } from '@/server/core/errors';
import type { JobRun } from './jobs';
import type { BackupParts } from './parts';
import { rebuildAll } from './rebuild-all';

export const drillReport = z.object({
  restoreMs: z.int().describe('How long the restore took, without the comparison.'),
  tenants: z.int(),
  memories: z.int(),
  chunks: z.int(),
  rowsCompared: z.int(),
  backups: z.array(z.string()),
  journalEntries: z.int(),
});
type DrillReport = z.infer<typeof drillReport>;

/** Restores everything into a scratch database, and compares it with one moment of the live one. */
export const runDrill = (
  { store, vault }: BackupParts,
  { grant, progress }: JobRun<DrillReport>,
): Promise<DrillReport> =>
  vault.withScratch((scratch) =>
    store.dump(grant, async (dump) => {
      await store.journal?.flush();
      const startedAt = performance.now();
      const { account } = await rebuildAll(vault, scratch, {}, progress, {
        exactly: async (stream) => dump.ledger(stream).seq,
      });
      const report = { tenants: countTenants(dump.tenantIds), memories: 0, chunks: 0, rowsCompared: 0 };
      for (const tenantId of dump.tenantIds) {
        const { kb, memory } = await scratch.finish(tenantId);
        report.chunks += kb;
        report.memories += memory;
      }
      const restoreMs = Math.round(performance.now() - startedAt);

      const streams = [DEPLOYMENT_CHAIN, ...dump.tenantIds];
      const differences: string[] = [];
      progress.begin('Comparing', streams.length);
      for (const stream of streams) {
        const [live, restored] = [await dump.fingerprint(stream), await scratch.fingerprint(stream)];
        if (live.digest !== restored.digest)
          differences.push(`${stream} (${restored.rows} rows restored, ${live.rows} live)`);
        report.rowsCompared += live.rows;
        progress.advance(1);
      }
      if (differences.length > 0)
        throw new Refusal(
          'CONFLICT',
          `The restored data differs from the live data for ${differences.join(', ')}.`,
        );
      return { ...report, restoreMs, ...account() };
    }),
  );
