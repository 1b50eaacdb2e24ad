import { setTimeout as sleep } from 'node:timers/promises';
import { counted } from '@/server/core/counted';
import type { Outputs } from '@/server/routers/root';
import type { Client, ClientOptions } from './client';
import { inert, note, progressBar, report, table } from './output';

type Job = Outputs['jobs']['get'];

const POLL_MS = 250;

/** One bar for each step of long work. */
export function stepBar() {
  let current: { step: string; bar: ReturnType<typeof progressBar> } | undefined;
  return {
    update({ step, done, total }: Pick<Job, 'step' | 'done' | 'total'>) {
      if (current?.step !== step) {
        current?.bar.stop();
        current = { step, bar: progressBar(step, '') };
      }
      current.bar.update(done, total);
    },
    stop: () => current?.bar.stop(),
  };
}

export function describeChanges(tenants: Outputs['restores']['preview']['tenants']) {
  if (tenants.length === 0) return ['Nothing differs.'];
  return table(
    ['TENANT', 'MEMORIES IN', 'MEMORIES OUT', 'DELETED SINCE', 'CHUNKS IN', 'CHUNKS OUT', 'OTHER ROWS IN'],
    tenants.map((row) => [
      row.tenantId,
      row.memoriesRestored,
      row.memoriesRemoved,
      row.memoriesDeletedSince,
      row.chunksRestored,
      row.chunksRemoved,
      row.registryRows,
    ]),
  );
}

function describeJob({ id, kind, result }: Job): string[] {
  if (!result) return [];
  if (kind === 'restore')
    return [...describeChanges(result.tenants), ...result.gaps, `To undo it: bulkhead undo-restore ${id}`];
  if (kind === 'import') return [...describeChanges(result.tenants), ...result.notes.map(inert)];
  if (kind === 'drill')
    return [
      `Restored ${counted(result.tenants, 'tenant')} in ${(result.restoreMs / 1000).toFixed(1)} s; all ${counted(result.rowsCompared, 'row')} compared match.`,
    ];
  return ['Done.'];
}

/** Shows a job's progress until it ends, and then its report. */
export async function followJob(client: Client, options: ClientOptions, started: Job) {
  const bar = stepBar();
  let job = started;
  try {
    for (; job.status === 'running'; job = await client.jobs.get.query({ id: job.id })) {
      bar.update(job);
      await sleep(POLL_MS);
    }
  } finally {
    bar.stop();
  }
  report(options, job, () => (job.status === 'succeeded' ? describeJob(job) : [`The ${job.kind} failed.`]));
  if (job.error) note(`bulkhead: ${job.error}`);
  if (job.status === 'failed') process.exitCode = 1;
}
