import { existsSync } from 'node:fs';
import { sumBy } from 'es-toolkit';
import type { Backups } from '@/server/backup/backups';
import type { Finding } from '@/server/core/alerts';
import { counted } from '@/server/core/counted';
import { freeBytes } from '@/server/core/free-space';
import type { DeploymentGrant } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import { fromNow, HOUR_MS, MINUTE_MS } from '@/server/core/time';
import type { Store } from '@/server/store/store';

export interface Surroundings {
  settings: Settings;
  store: Store;
  backups: Backups;
  grant: DeploymentGrant;
}

const SPOOF_BURST = { claims: 50, withinMs: HOUR_MS };
const SHIPPING_PATIENCE_MS = MINUTE_MS;

const number = (count: number) => count.toLocaleString('en');

export async function lostFiles({ store, grant }: Surroundings): Promise<Finding[]> {
  const short = (await store.losses(grant).resyncBoard()).filter(
    ({ expectedChunks }) => expectedChunks !== null,
  );
  return Array.from(
    Map.groupBy(short, ({ tenantId }) => tenantId),
    ([tenantId, repos]) => ({
      rule: 'rows-lost:kb',
      tenantId,
      detail: `${counted(
        sumBy(repos, (repo) => (repo.expectedChunks ?? 0) - repo.chunkCount),
        'chunk',
      )} went missing from ${counted(repos.length, 'repo')}. Push again, or restore.`,
    }),
  );
}

export async function backupTrouble({ settings, store, backups, grant }: Surroundings): Promise<Finding[]> {
  const findings: Finding[] = [];
  const jobs = store.jobs(grant);
  const attempts = {
    'backup-failed': await jobs.lastWholeBackup(),
    'drill-failed': await jobs.last('drill'),
  };
  for (const rule of ['backup-failed', 'drill-failed'] as const) {
    const job = attempts[rule];
    if (job?.status === 'failed')
      findings.push({ rule, tenantId: null, detail: job.error ?? '', at: job.startedAt });
  }
  const { everyMs } = settings.backups;
  const last = await backups.lastBackupAt();
  if (everyMs > 0 && (last ?? (await backups.foundedAt())) < fromNow(-2 * everyMs)) {
    findings.push({
      rule: 'backup-old',
      tenantId: null,
      detail: last ? `The last whole backup is from ${last.toISOString()}.` : 'There has never been one.',
    });
  }
  const failure = backups.shipping.failure();
  if (failure && failure.since < fromNow(-Math.min(SHIPPING_PATIENCE_MS, 2 * settings.watchMs))) {
    findings.push({
      rule: 'shipping-failed',
      tenantId: null,
      detail: `Since ${failure.since.toISOString()}: ${failure.cause}`,
    });
  }
  return findings;
}

export async function spoofBursts({ store, grant }: Surroundings): Promise<Finding[]> {
  const bursts = await store.alerts(grant).spoofBursts(fromNow(-SPOOF_BURST.withinMs), SPOOF_BURST.claims);
  return bursts.map(({ tenantId, claims, at }) => ({
    rule: 'spoof-burst',
    tenantId,
    at,
    detail: `${number(claims)} false claims in the last hour are not reviewed.`,
  }));
}

export async function stalledIndexing({ store, grant }: Surroundings): Promise<Finding[]> {
  const { stalled } = await store.registry(grant).indexing();
  // One alert for each substrate: an outage stalls every tenant at once.
  return Array.from(
    Map.groupBy(stalled, ({ substrate }) => substrate),
    ([substrate, scopes]) => ({
      rule: `indexing-stalled:${substrate}`,
      tenantId: null,
      detail: `${counted(
        sumBy(scopes, ({ pending }) => pending),
        'record',
      )} waiting for vectors; keyword search still works. ${scopes[0]?.reason}`,
    }),
  );
}

export async function lowDisk({ settings }: Surroundings): Promise<Finding[]> {
  const free = await freeBytes(settings.home);
  if (free >= settings.lowDiskBytes) return [];
  return [
    {
      rule: 'disk-low',
      tenantId: null,
      detail: `${number(Math.floor(free / 2 ** 20))} MiB are free under ${settings.home}.`,
    },
  ];
}

/** The running server still has the database open, so a backup now loses nothing. */
export function vanishedFiles({ settings, store }: Surroundings): string | undefined {
  if (!settings.postgresUrl && !existsSync(settings.databaseFile))
    return 'The database file was deleted while the server runs. A backup is being taken; the next start will restore from it.';
  return store.journal?.hasLostSegment
    ? 'Part of the journal is gone. A backup is being taken, so that restores do not need it.'
    : undefined;
}
