import { sumBy } from 'es-toolkit';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import { Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import type { Scratch } from '@/server/store/loader';
import { Archive, unusable } from './archive';
import type { BackupParts } from './parts';
import type { Progress } from './progress';
import { loadPart } from './rebuild';
import { folderTarget } from './target';

/** Loads another deployment's export of one tenant into the scratch database. */
export async function loadExport(
  { store, vault }: BackupParts,
  grant: DeploymentGrant,
  scratch: Scratch,
  place: { folder: string; name: string },
  progress: Progress,
  stoppedAt: Date | null,
) {
  const archive = new Archive(folderTarget(place.folder), vault.archive.cipher);
  const { id, manifest, ...broken } = await archive.open(place.name);
  if (!manifest) throw unusable(id, 'fault' in broken ? broken.fault : '');
  const tenantId = manifest.parts[0]?.stream;
  if (
    manifest.kind !== 'export' ||
    !tenantId ||
    manifest.parts.some(({ stream }) => stream !== tenantId || stream === DEPLOYMENT_CHAIN)
  ) {
    throw new Refusal(
      'BAD_REQUEST',
      `${id} is a backup, not an export of one tenant. To restore it, put it in the backup target.`,
    );
  }
  progress.begin(
    'Reading the export',
    sumBy(manifest.parts, ({ name, records }) => (name === 'registry' ? 0 : records)),
  );
  for (const name of ['members', 'registry', 'kb', 'memory']) {
    const part = manifest.parts.find((part) => part.name === name);
    if (!part) throw unusable(id, `it has no ${name} part`);
    await loadPart(
      scratch,
      archive,
      name === 'members' ? DEPLOYMENT_CHAIN : tenantId,
      { id, part },
      progress,
    );
  }
  const unlinked = await store.adoptTenant(grant, scratch, tenantId, stoppedAt);
  const notes = unlinked.map(
    (email) =>
      `${email} already has an account here, which was not linked. Invite it, then remove the imported member and hand over their content.`,
  );
  return { tenantIds: [tenantId], notes, withRegistry: true };
}
