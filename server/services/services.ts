import type { Vault } from '@/server/backup/vault';
import type { Settings } from '@/server/core/settings';
import type { ModelReporter } from '@/server/embedding/local';
import { type OnStop, startParts } from './parts';
import { startUpkeep } from './upkeep';

/** All that an operation may use. */
export async function startServices(
  settings: Settings,
  vault: Vault,
  reporter: ModelReporter,
  onStop: OnStop,
) {
  const parts = await startParts(settings, vault, reporter, onStop);
  const upkeep = startUpkeep(parts, onStop);
  await parts.backups.resumeJobs();
  return { ...parts, upkeep };
}

export type Services = Awaited<ReturnType<typeof startServices>>;
