import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { counted } from '@/server/core/counted';
import type { DeploymentGrant } from '@/server/core/grant';
import type { BackupParts } from './parts';
import type { Shipping } from './shipping';

export const erasureReport = z.object({
  tenantId: z.string(),
  checks: z.array(z.object({ place: z.string(), ok: z.boolean(), detail: z.string() })),
});
export type ErasureReport = z.infer<typeof erasureReport>;

/** Removes a tenant from SQL, indexes, journal and backups. Its stub is journalled first, so no restore can undo it. */
export async function removeTenant(
  { store, indexer, vault }: BackupParts,
  shipping: Shipping,
  grant: DeploymentGrant,
  tenantId: string,
  terms: { isThrowAway: boolean },
) {
  const rowsLeft = await indexer.forget(tenantId, () => store.registry(grant).purge(tenantId, terms));
  await store.journal?.remove(tenantId);
  // A segment that is on its way must land before its folder is removed.
  await shipping.now();
  const { archive, journal } = vault;
  for (const { target, folder } of journal.places) await target.remove(`${folder}/${tenantId}`);

  const count = { backups: 0, left: 0 };
  for (const { id, manifest } of await archive.list()) {
    if (manifest)
      await archive.dropParts(
        manifest,
        manifest.parts.filter(({ stream }) => stream === tenantId),
      );
    await archive.target.remove(`${id}/${tenantId}`);
    count.backups += 1;
    count.left += (await archive.target.list(`${id}/${tenantId}`)).length;
  }
  const segments = await Promise.all(
    journal.places.map(({ target, folder }) => target.list(`${folder}/${tenantId}`)),
  );
  return [
    {
      place: 'Database',
      ok: rowsLeft === 0,
      detail: `${rowsLeft} rows are left in its tables. Only the slug stays, so that it is never reused.`,
    },
    {
      place: 'Journal',
      ok: segments.flat().length === 0,
      detail: `${counted(segments.flat().length, 'segment')} left in ${counted(segments.length, 'place')}.`,
    },
    {
      place: 'Backups',
      ok: count.left === 0,
      detail: `${counted(count.left, 'part')} left in ${counted(count.backups, 'backup or export', 'backups and exports')} at ${archive.target.location}.`,
    },
  ];
}

/** Deleted rows linger in free pages and logs, so the files themselves are made anew. */
export async function scrubFiles({
  store,
  settings,
  wipeChroma,
}: BackupParts): Promise<ErasureReport['checks']> {
  await store.journal?.flush();
  const database = await store.scrub();
  const imports = await readdir(join(settings.home, 'imports')).catch(() => []);
  const chroma = (await wipeChroma())
    ? "Its keyword files are deleted. Chroma's files were deleted, and are being rebuilt for the other tenants."
    : "Its keyword files and Chroma records are deleted. That Chroma's own disk is out of this server's reach.";
  return [
    {
      place: 'Database files',
      ok: true,
      detail: database,
    },
    { place: 'Indexes', ok: true, detail: chroma },
    {
      place: 'Imports folder',
      ok: imports.length === 0,
      detail:
        imports.length === 0
          ? 'It is empty.'
          : `Not touched: ${imports.join(', ')}. Delete any that hold this tenant.`,
    },
  ];
}
