import { SHARED_TENANT } from '@/server/core/access';
import { ERASURE_EVENT } from '@/server/core/audit';
import { notFound, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { MINUTE_MS } from '@/server/core/time';
import type { Job } from '@/server/store/jobs';
import { runDrill } from './drill';
import { type ErasureReport, removeTenant, scrubFiles } from './erase';
import { type ImportReport, type ImportRequest, importsFolder, listImports, runImport } from './import';
import { type JobRun, JobRunner } from './jobs';
import type { BackupKind } from './manifest';
import type { BackupParts } from './parts';
import { previewRestore, type RestoreReport, type RestoreRequest, runRestore } from './restore';
import { applyRetention } from './retention';
import { startShipping } from './shipping';
import { summaryOf, takeBackup } from './take';

const RETRY_MS = 15 * MINUTE_MS;

/** A job's request is kept as JSON, which has no dates. */
const requestOf = ({ request }: Job) =>
  JSON.parse(request, (key, value) => (key === 'at' || key === 'dropFilesBefore' ? new Date(value) : value));

/** Backups, drills, restores, imports and erasures: on request, on schedule, and after a crash. */
export function createBackups(parts: BackupParts) {
  const { settings, store, vault, systemGrant } = parts;
  const runner = new JobRunner(store);
  const shipping = startShipping(store.journal);

  const backUp = (grant: DeploymentGrant, request: { kind: BackupKind; tenant?: string }) =>
    runner.start(grant, 'backup', request, async ({ progress }) => {
      const manifest = await takeBackup(store, vault.archive, grant, request, progress);
      progress.begin('Pruning');
      if (!request.tenant) await applyRetention(vault, settings.backups.keepDays);
      return { ...summaryOf(manifest), location: `${vault.archive.target.location}/${manifest.id}` };
    });

  const drill = (grant: DeploymentGrant) =>
    runner.start(grant, 'drill', {}, (run: Parameters<typeof runDrill>[1]) => runDrill(parts, run));

  async function erase({ grant, progress }: JobRun<ErasureReport>, tenantId: string): Promise<ErasureReport> {
    progress.begin('Erasing');
    const checks = await removeTenant(parts, shipping, grant, tenantId, { isThrowAway: false });
    return { tenantId, checks: [...checks, ...(await scrubFiles(parts))] };
  }

  const RESUMABLE = {
    restore: (job: Job) => (run: JobRun<RestoreReport>) => runRestore(parts, run, requestOf(job)),
    import: (job: Job) => (run: JobRun<ImportReport>) => runImport(parts, run, requestOf(job)),
    erasure: (job: Job) => (run: JobRun<ErasureReport>) => erase(run, requestOf(job).tenant),
  };

  const restore = (grant: DeploymentGrant, request: RestoreRequest) =>
    runner.start(grant, 'restore', request, (run: JobRun<RestoreReport>) => runRestore(parts, run, request));

  /** When a schedule that has never run counts from. */
  const foundedAt = async () => (await store.credentials.tenant(SHARED_TENANT))?.createdAt ?? new Date(0);

  async function lastBackupAt() {
    const job = await store.jobs(systemGrant('backup.create')).lastWholeBackup('succeeded');
    if (job) return job.startedAt;
    // After a recovery the jobs are gone, and the target knows.
    const listed = await vault.archive.list().catch(() => []);
    const newest = listed.find(({ manifest }) => manifest && summaryOf(manifest).tenant === null)?.manifest;
    return newest ? new Date(newest.createdAt) : null;
  }

  const isDue = (last: Date, everyMs: number, attempt: Job | null) =>
    everyMs > 0 &&
    Date.now() - +last >= everyMs &&
    !(attempt?.status === 'failed' && Date.now() - +attempt.startedAt < Math.min(RETRY_MS, everyMs));

  /** A failed erasure is tried again, also when its tenant's rows are already gone. */
  async function eraseWhatIsDue() {
    const grant = systemGrant(ERASURE_EVENT);
    const jobs = store.jobs(grant);
    const failed = (await jobs.list('erasure', { limit: 200 })).items
      .filter(({ status }) => status === 'failed')
      .map((job) => requestOf(job).tenant);
    for (const tenant of new Set([
      ...(await store.registry(grant).dueForErasure()).map(({ id }) => id),
      ...failed,
    ])) {
      if (!(await store.registry(grant).isDueOrErased(tenant))) continue;
      const attempt = await jobs.last('erasure', JSON.stringify({ tenant }));
      if (attempt?.status === 'succeeded' || !isDue(new Date(0), RETRY_MS, attempt)) continue;
      await (
        await runner.start(grant, 'erasure', { tenant }, (run: JobRun<ErasureReport>) => erase(run, tenant))
      ).finished;
    }
  }

  return {
    runner,
    shipping,
    backUp,
    drill,
    restore,
    foundedAt,
    lastBackupAt,

    preview: (grant: DeploymentGrant, request: RestoreRequest) =>
      runner.between(() => previewRestore(parts, grant, request, runner.stopping)),

    /** Goes back to the safety copy, and keeps what users have done since. */
    async undo(grant: DeploymentGrant, id: string) {
      const job = await store.jobs(grant).get(id);
      const backup: string | undefined = job.result ? JSON.parse(job.result).safetyBackup : undefined;
      if (job.status === 'running' || !backup)
        throw new Refusal(
          'CONFLICT',
          'Only a restore that has ended, and that changed something, can be undone.',
        );
      if ((await store.jobs(grant).lastChanging('restore'))?.id !== id)
        throw new Refusal('CONFLICT', 'Only the latest restore can be undone.');
      const { tenant, substrate } = requestOf(job);
      return restore(grant, { tenant, substrate, backup, withoutJob: id, dropFilesBefore: job.startedAt });
    },

    async import(grant: DeploymentGrant, request: ImportRequest) {
      if (!(await listImports(settings)).some(({ name }) => name === request.name))
        throw notFound(`folder in ${importsFolder(settings)}`);
      return runner.start(grant, 'import', request, (run: JobRun<ImportReport>) =>
        runImport(parts, run, request),
      );
    },

    /** It held only what Bulkhead itself put there, so it gets no grace period and the files are not rewritten. */
    async removeThrowAway(grant: DeploymentGrant, tenantId: string) {
      if (!(await store.registry(grant).get(tenantId)).label) {
        throw new Refusal(
          'FORBIDDEN',
          'Only a throw-away tenant can be deleted at once. Schedule this one for erasure instead.',
        );
      }
      await runner.between(() => removeTenant(parts, shipping, grant, tenantId, { isThrowAway: true }));
    },

    /** Restores, imports and erasures that a process left unfinished go on; the rest are marked. */
    async resumeJobs() {
      const grant = systemGrant('job.resume');
      for (const job of await store.jobs(grant).running()) {
        if (job.kind === 'restore')
          await runner.adopt(systemGrant('restore.run'), job, RESUMABLE.restore(job));
        else if (job.kind === 'import')
          await runner.adopt(systemGrant('tenant.import'), job, RESUMABLE.import(job));
        else if (job.kind === 'erasure')
          await runner.adopt(systemGrant(ERASURE_EVENT), job, RESUMABLE.erasure(job));
        else await runner.adopt(grant, job);
      }
    },

    async runWhatIsDue() {
      const grant = systemGrant('backup.create');
      const jobs = store.jobs(grant);
      const { everyMs, drillEveryMs } = settings.backups;
      if ((await jobs.running()).length > 0) return;
      await eraseWhatIsDue();
      if (isDue((await lastBackupAt()) ?? (await foundedAt()), everyMs, await jobs.lastWholeBackup()))
        await (await backUp(grant, { kind: 'scheduled' })).finished;
      if (isDue((await jobs.last('drill'))?.startedAt ?? (await foundedAt()), drillEveryMs, null))
        await (await drill(systemGrant('backup.drill'))).finished;
    },

    async stop() {
      await runner.stop();
      await shipping.stop();
    },
  };
}

export type Backups = ReturnType<typeof createBackups>;
