import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isAnothers, type Owner, ownersOf } from '@/server/backup/owned-target';
import { summaryOf } from '@/server/backup/take';
import type { Target } from '@/server/backup/target';
import { isS3, JOURNAL_FOLDER, openArchive } from '@/server/backup/vault';
import { counted } from '@/server/core/counted';
import { messageOf } from '@/server/core/errors';
import { randomId } from '@/server/core/ids';
import type { Settings } from '@/server/core/settings';
import { writableAt } from './disk';
import { type Finding, fault, ok, warning } from './finding';

export async function hasHistory(settings: Settings) {
  const archive = await openArchive(settings);
  return (await archive.list()).length + (await archive.target.list(JOURNAL_FOLDER)).length > 0;
}

async function tryWriting(target: Target) {
  // A folder that is not there yet is left unmade.
  if (!isS3(target.location) && (await writableAt(target.location)) !== target.location) return;
  const key = randomId('doctor');
  await target.put(key, Readable.from([Buffer.from(key)], { objectMode: false }));
  try {
    if ((await text(await target.get(key))) !== key)
      throw new Error('it gave back something other than was written');
  } finally {
    await target.remove(key);
  }
}

export async function checkBackups(
  settings: Settings,
  database: { owner: Owner | undefined } | undefined,
): Promise<Finding[]> {
  const { url, ageKey, everyMs } = settings.backups;
  const archive = await openArchive(settings);
  const { location } = archive.target;
  const listed = await tryWriting(archive.target)
    .then(() => archive.list())
    .catch((error) => Promise.reject(new Error(`${location} cannot be used: ${messageOf(error)}`)));
  const whole = listed.flatMap(({ manifest }) =>
    manifest && manifest.kind !== 'export' ? [summaryOf(manifest)] : [],
  );
  const [newest] = whole;
  const isForeign = url && database && isAnothers(await ownersOf(archive.target), database.owner);
  const findings = [
    ok(`${location} can be written, and holds ${counted(whole.length, 'backup')}.`),
    isForeign === true &&
      fault(
        `${location} belongs to another database, so the server does not use it.`,
        'Give this deployment a BULKHEAD_BACKUP_URL of its own, or restore from the target into a new home and database.',
      ),
    !url &&
      warning("Backups are on the database's own disk.", 'Set BULKHEAD_BACKUP_URL to another disk or to S3.'),
    newest?.isEncrypted === true &&
      !ageKey &&
      fault('The newest backup is encrypted, and there is no key.', 'Set BULKHEAD_BACKUP_AGE_KEY.'),
    newest !== undefined &&
      everyMs > 0 &&
      Date.now() - Date.parse(newest.createdAt) > 2 * everyMs &&
      warning(`The newest backup is from ${newest.createdAt}.`, 'Run: bulkhead backup create'),
    ...listed.map(
      (backup) =>
        !backup.manifest &&
        !backup.isUnfinished &&
        warning(
          `The backup ${backup.id} cannot be used: ${backup.fault}`,
          'Take a new one, and delete this one.',
        ),
    ),
  ];
  return findings.filter((finding) => finding !== false);
}
