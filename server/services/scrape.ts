import { collectDefaultMetrics } from 'prom-client';
import { systemGrant } from '@/server/auth/grants';
import { withDeadline } from '@/server/core/deadline';
import { freeBytes } from '@/server/core/free-space';
import { metrics, registry } from '@/server/core/metrics';
import { VERSION } from '@/server/core/package-files';
import type { Parts } from './parts';
import type { Readiness } from './readiness';

const DEADLINE_MS = 4000;

/** Reads the gauges when asked. A scrape works during an outage, and leaves out what could not be read. */
export function createScrape({ settings, store, backups }: Parts, readiness: Readiness) {
  const grant = systemGrant('metrics.read');
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 50 });
  metrics.build.set({ version: VERSION }, 1);

  const orNothing = <Value>(read: () => Promise<Value>) =>
    withDeadline(DEADLINE_MS, read).catch(() => undefined);

  return async () => {
    const [dependencies, status, free, backlog, alerts, spoofs, lastBackupAt] = await Promise.all([
      readiness.dependencies(),
      readiness.status(),
      orNothing(() => freeBytes(settings.home)),
      orNothing(() => store.backlogSize()),
      orNothing(() => store.alerts(grant).openCounts()),
      orNothing(() => store.spoofs(grant).openCount()),
      orNothing(async () => Number((await backups.lastBackupAt()) ?? 0) / 1000),
    ]);
    for (const [dependency, isUp] of Object.entries(dependencies))
      metrics.dependencyUp.set({ dependency }, Number(isUp));
    metrics.openAlerts.reset();
    for (const [severity, count] of Object.entries(alerts ?? {})) metrics.openAlerts.set({ severity }, count);
    for (const [gauge, value] of [
      [metrics.ready, Number(status !== 'not ready')],
      [metrics.diskFreeBytes, free],
      [metrics.backlog, backlog],
      [metrics.openSpoofs, spoofs?.count],
      [metrics.lastBackup, lastBackupAt],
    ] as const) {
      if (value === undefined) gauge.remove();
      else gauge.set(value);
    }
    return { contentType: registry.contentType, text: await registry.metrics() };
  };
}
