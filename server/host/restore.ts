import { Progress, type ProgressState } from '@/server/backup/progress';
import { recoverDatabase } from '@/server/backup/recover';
import { openVault } from '@/server/backup/vault';
import { readSettings } from '@/server/core/settings';
import { lockHome } from './home-lock';

/** Rebuilds the database from backups and the journal while no server runs. The old one is set aside, not deleted. */
export async function restoreOnHost(
  environment: NodeJS.ProcessEnv,
  request: Parameters<typeof recoverDatabase>[2],
  onProgress: (state: ProgressState) => void,
) {
  const settings = readSettings(environment);
  const unlock = lockHome(settings.home, 'restore through it: on its recovery page, or else with --online');
  try {
    return await recoverDatabase(settings, await openVault(settings), request, new Progress(onProgress));
  } finally {
    unlock();
  }
}
