import type { Vault } from '@/server/backup/vault';
import type { Settings } from '@/server/core/settings';
import type { ModelReporter } from '@/server/embedding/local';
import { type OnStop, startParts } from './parts';
import { createReadiness } from './readiness';
import { startResealing } from './reseal';
import { createScrape } from './scrape';
import { startUpkeep } from './upkeep';

/** All that an operation may use. */
export async function startServices(
  settings: Settings,
  vault: Vault,
  reporter: ModelReporter,
  onStop: OnStop,
) {
  const parts = await startParts(settings, vault, reporter, onStop);
  await startResealing(parts, onStop);
  const upkeep = startUpkeep(parts, onStop);
  await parts.backups.resumeJobs();
  const readiness = createReadiness(parts);
  return { ...parts, upkeep, readiness, scrape: createScrape(parts, readiness) };
}

export type Services = Awaited<ReturnType<typeof startServices>>;
