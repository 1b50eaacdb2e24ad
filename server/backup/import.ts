import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { brokenConstraint } from '@/server/store/constraints';
import { loadBundle } from './import-bundle';
import { loadExport } from './import-export';
import type { JobRun } from './jobs';
import type { BackupParts } from './parts';
import { mergeTenant, tenantCounts } from './restore';

export const importReport = z.object({ tenants: z.array(tenantCounts), notes: z.array(z.string()) });
export type ImportReport = z.infer<typeof importReport>;

export interface ImportRequest {
  name: string;
  unownedTo?: string | undefined;
}

export const importsFolder = ({ home }: Settings) => join(home, 'imports');

/** The server reads only what someone with access to the host has put in this folder. */
export async function listImports(settings: Settings) {
  const folder = importsFolder(settings);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({
      name,
      kind: existsSync(join(folder, name, 'manifest.json')) ? ('export' as const) : ('bundle' as const),
    }));
}

function explainClash(error: unknown): never {
  const broken = brokenConstraint(error);
  if (!broken) throw error;
  throw new Refusal(
    'CONFLICT',
    `The import does not fit this deployment: ${broken}. What it had added stays.`,
  );
}

/** When an import of this folder stopped halfway, if one did. After a crash its tenant has been paused ever since. */
async function stoppedAt({ store }: BackupParts, run: JobRun<ImportReport>, request: ImportRequest) {
  if (run.earlier) return new Date();
  const last = await store.jobs(run.grant).lastChanging('import', JSON.stringify(request));
  return last?.status === 'failed' ? last.finishedAt : null;
}

/** Adds what is not there yet, so running it again finishes one that failed. */
export const runImport = (
  parts: BackupParts,
  run: JobRun<ImportReport>,
  request: ImportRequest,
): Promise<ImportReport> =>
  parts.vault
    .withScratch(async (scratch) => {
      const { grant, progress } = run;
      const { name, unownedTo } = request;
      const folder = importsFolder(parts.settings);
      const isExport = existsSync(join(folder, name, 'manifest.json'));
      const { tenantIds, notes, withRegistry } = isExport
        ? await loadExport(
            parts,
            grant,
            scratch,
            { folder, name },
            progress,
            await stoppedAt(parts, run, request),
          )
        : await loadBundle(parts, grant, scratch, { folder: join(folder, name), unownedTo }, progress);
      const report: ImportReport = { tenants: [], notes };
      progress.begin('Importing', progress.state.total);
      for (const tenantId of tenantIds) {
        await run.checkpoint(report, tenantId);
        await scratch.finish(tenantId);
        const terms = {
          jobId: run.id,
          isPreview: false,
          isExact: false,
          withRegistry,
          onProgress: progress.advance,
        };
        report.tenants.push(await mergeTenant(parts, grant, scratch, tenantId, terms));
      }
      return report;
    })
    .catch(explainClash);
