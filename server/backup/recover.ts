// What happens before the server opens its database: it never starts empty over a backup or a journal.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, Refusal, StartupError } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { syncFolder } from '@/server/core/sync-folder';
import { openScratch } from '@/server/store/loader';
import { acknowledgedSeqs, databaseFault } from '@/server/store/migrate';
import { backupIdAt } from './archive';
import type { Progress } from './progress';
import { type RebuildRequest, rebuildAll } from './rebuild-all';
import type { Vault } from './vault';

export const SET_ASIDE = '.set-aside-';
const SQLITE_FILES = ['-wal', '-shm', ''];

/** Why the database has to be restored before the server can start, or undefined. */
export async function recoveryCause({ databaseFile }: Settings, { archive, journal, localJournal }: Vault) {
  const fault = databaseFault(databaseFile);
  if (!fault) return undefined;
  const hasHistory = async () =>
    (await localJournal.streams()).length + (await journal.streams()).length + (await archive.list()).length >
    0;
  const isRestorable = await hasHistory().catch((error) => {
    throw new StartupError(
      `The database ${fault}, and ${archive.target.location} cannot be asked for backups: ${messageOf(error)}.`,
    );
  });
  if (isRestorable) return `The database ${databaseFile} ${fault}`;
  if (fault === 'is corrupt')
    throw new StartupError(
      `The database ${databaseFile} is corrupt, and there is no backup or journal. Move it away to start empty.`,
    );
  return undefined;
}

/** Builds a new database from backups and the journal. It takes the old one's place only when it is whole. */
export async function recoverDatabase(
  { databaseFile, home }: Settings,
  vault: Vault,
  request: Pick<RebuildRequest, 'backup' | 'skipGaps'> & { isPreview?: boolean },
  progress: Progress,
) {
  const building = `${databaseFile}.restoring`;
  const discard = () => Promise.all(SQLITE_FILES.map((suffix) => rm(building + suffix, { force: true })));
  await mkdir(dirname(databaseFile), { recursive: true, mode: 0o700 });
  await discard();
  try {
    const scratch = openScratch(building);
    const report = await (async () => {
      const { tenants, account } = await rebuildAll(vault, scratch, request, progress, {
        atLeast: acknowledgedSeqs(databaseFile),
      });
      if (tenants.length === 0)
        throw new Refusal(
          'CONFLICT',
          `There is no whole backup at ${vault.archive.target.location}, and no journal. Nothing was changed.`,
        );
      const counts = { tenants: tenants.length, memories: 0, chunks: 0 };
      for (const rebuild of tenants) {
        const { kb, memory } = await rebuild.finish();
        counts.chunks += kb;
        counts.memories += memory;
      }
      return { ...counts, ...account() };
    })().finally(scratch.close);
    if (request.isPreview) return report;

    await syncFolder(building);
    await rm(join(home, 'index'), { recursive: true, force: true });
    const aside = databaseFile + SET_ASIDE + backupIdAt(new Date());
    for (const suffix of SQLITE_FILES.toReversed())
      if (existsSync(databaseFile + suffix)) await rename(databaseFile + suffix, aside + suffix);
    await rename(building, databaseFile);
    await syncFolder(dirname(databaseFile));
    return report;
  } finally {
    await discard();
  }
}

export type RecoveryReport = Awaited<ReturnType<typeof recoverDatabase>>;
