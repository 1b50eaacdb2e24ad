import { sumBy } from 'es-toolkit';
import { z } from 'zod';
import { SUBSTRATES } from '@/server/core/access';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { DeploymentGrant } from '@/server/core/grant';
import type { Scratch } from '@/server/store/loader';
import type { MergeTerms } from '@/server/store/merge';
import type { JobRun } from './jobs';
import type { BackupParts } from './parts';
import { Progress } from './progress';
import type { Rebuild } from './rebuild';
import { type RebuildRequest, rebuildAll } from './rebuild-all';
import { takeBackup } from './take';

export const tenantCounts = z.object({
  tenantId: z.string(),
  memoriesRestored: z.int(),
  memoriesRemoved: z.int().describe('Written after the chosen time.'),
  memoriesDeletedSince: z
    .int()
    .describe('Deleted by a user after the chosen time. They return only with reviveDeleted.'),
  chunksRestored: z.int(),
  chunksRemoved: z.int(),
  registryRows: z.int().describe('Lost tokens, members and audit rows.'),
});
type TenantCounts = z.infer<typeof tenantCounts>;

export const restoreReport = z.object({
  tenants: z.array(tenantCounts).describe('Those in which anything differs.'),
  backups: z.array(z.string()),
  journalEntries: z.int(),
  gaps: z.array(z.string()),
  safetyBackup: z.string().optional(),
});
export type RestoreReport = z.infer<typeof restoreReport>;

export interface RestoreRequest extends RebuildRequest {
  /** For an undo: when the safety copy was taken. */
  dropFilesBefore?: Date | undefined;
}

/** Merges one tenant from a scratch database, and gives its indexes a fresh start if anything changed. */
export async function mergeTenant(
  parts: BackupParts,
  grant: DeploymentGrant,
  scratch: Scratch,
  tenantId: string,
  terms: MergeTerms & {
    only?: 'kb' | 'memory' | undefined;
    withRegistry: boolean;
    /** For a restore: how many acknowledged memories the scratch database itself lacks. */
    missingFromSource?: number;
  },
) {
  const { store, indexer, backgroundGrant } = parts;
  const merger = store.merger(grant, scratch, tenantId, terms);
  const losses = store.losses(grant);
  const none = { restored: 0, removed: 0 };
  const counts = { registryRows: terms.withRegistry ? await merger.registry() : 0, kb: none, memory: none };
  for (const substrate of SUBSTRATES.filter((substrate) => substrate === (terms.only ?? substrate))) {
    if (substrate === 'kb' && !terms.isPreview) await losses.settle(tenantId, substrate);
    counts[substrate] = await (substrate === 'kb' ? merger.files() : merger.memories());
    if (terms.isPreview) continue;
    if (substrate === 'memory' && terms.missingFromSource !== undefined)
      await losses.afterRestoring(tenantId, terms.missingFromSource);
    if (counts[substrate].restored + counts[substrate].removed > 0)
      await indexer.rebuild(backgroundGrant(tenantId), substrate).catch(() => {});
  }
  const { kb, memory, registryRows } = counts;
  return {
    tenantId,
    memoriesRestored: memory.restored,
    memoriesRemoved: memory.removed,
    memoriesDeletedSince: 0,
    chunksRestored: kb.restored,
    chunksRemoved: kb.removed,
    registryRows,
  };
}

const differs = ({ tenantId, ...counts }: TenantCounts) => Object.values(counts).some((count) => count > 0);

async function restoreTenant(
  parts: BackupParts,
  grant: DeploymentGrant,
  scratch: Scratch,
  rebuild: Rebuild,
  request: RestoreRequest,
  terms: Pick<MergeTerms, 'jobId' | 'isPreview' | 'onProgress' | 'catchUp'>,
) {
  const { missingMemories } = await rebuild.finish();
  const counts = await mergeTenant(parts, grant, scratch, rebuild.stream, {
    ...terms,
    only: request.substrate,
    isExact: Boolean(request.at ?? request.withoutJob),
    dropFilesBefore: request.dropFilesBefore,
    // An earlier state is meant to hold less than the ledger says.
    missingFromSource: request.at ? 0 : missingMemories,
    // A gap may hide the removal of a member, who must not come back.
    withRegistry: !request.substrate && rebuild.gaps.length === 0,
  });
  return { ...counts, memoriesDeletedSince: rebuild.deletedSince.size };
}

/** Rebuilds up to where each stream of the running database ends. */
async function rebuildLive(
  { store: { journal, loader }, vault }: BackupParts,
  grant: DeploymentGrant,
  scratch: Scratch,
  request: RestoreRequest,
  progress: Progress,
) {
  // On PostgreSQL a new tenant's stream is not in the journal until this is done.
  await journal?.flush();
  return rebuildAll(vault, scratch, request, progress, {
    async exactly(stream) {
      const seq = Math.max(await loader(grant).seqOf(stream), journal?.heads.get(stream)?.seq ?? 0);
      await journal?.flush();
      return seq;
    },
  });
}

export const previewRestore = (
  parts: BackupParts,
  grant: DeploymentGrant,
  request: RestoreRequest,
  stopping: AbortSignal,
): Promise<RestoreReport> =>
  parts.vault.withScratch(async (scratch) => {
    const progress = new Progress(undefined, stopping);
    const { tenants, account } = await rebuildLive(parts, grant, scratch, request, progress);
    const counts = [];
    for (const rebuild of tenants)
      counts.push(
        await restoreTenant(parts, grant, scratch, rebuild, request, {
          jobId: '',
          isPreview: true,
          onProgress: progress.advance,
        }),
      );
    return { tenants: counts.filter(differs), ...account() };
  });

/** Everything is read and checked first. Then one tenant at a time is paused, merged and let go. */
export const runRestore = (
  parts: BackupParts,
  run: JobRun<RestoreReport & { finishedUpTo?: string }>,
  request: RestoreRequest,
): Promise<RestoreReport> =>
  parts.vault.withScratch(async (scratch) => {
    const { store, vault } = parts;
    const { grant, progress, earlier } = run;
    const { deployment, tenants, catchUp, account } = await rebuildLive(
      parts,
      grant,
      scratch,
      request,
      progress,
    );
    const safetyBackup =
      earlier?.safetyBackup ??
      (await takeBackup(store, vault.archive, grant, { kind: 'safety', tenant: request.tenant }, progress))
        .id;
    const report = {
      tenants: earlier?.tenants ?? [],
      ...account(),
      safetyBackup,
      finishedUpTo: earlier?.finishedUpTo ?? '',
    };
    const terms = { jobId: run.id, isPreview: false, onProgress: progress.advance };
    const remaining = tenants.filter(({ stream }) => stream > report.finishedUpTo);
    progress.begin(
      'Restoring',
      sumBy(await Promise.all(remaining.map(({ stream }) => scratch.heldBy(stream))), (held) => held),
    );

    await run.checkpoint(report, null);
    if (!request.tenant && !request.substrate && report.gaps.length === 0) {
      await store
        .merger(grant, scratch, DEPLOYMENT_CHAIN, {
          ...terms,
          isExact: false,
          catchUp: () => catchUp(deployment),
        })
        .registry();
    }
    for (const rebuild of remaining) {
      await run.checkpoint(report, rebuild.stream);
      await catchUp(rebuild);
      report.tenants.push(
        ...[
          await restoreTenant(parts, grant, scratch, rebuild, request, {
            ...terms,
            catchUp: () => catchUp(rebuild),
          }),
        ].filter(differs),
      );
      report.finishedUpTo = rebuild.stream;
    }
    return { ...report, ...account() };
  });
