import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { log } from '@/server/core/log';
import { HOUR_MS, startOfHour } from '@/server/core/time';
import { type Database, inLane } from './database';

interface Counts {
  pushes: number;
  searches: number;
  spoofs: number;
}

const NONE: Counts = { pushes: 0, searches: 0, spoofs: 0 };
const FLUSH_MS = 10_000;

/** Counts for charts. They gather in memory, so that a search costs no write; a crash loses a few seconds. */
export function activityCounter(database: Database) {
  const { read, write } = inLane(database, 'all activity');
  let unsaved = new Map<string, Counts & { tenantId: string; hour: Date }>();

  async function flush() {
    const rows = [...unsaved.values()];
    unsaved = new Map();
    if (rows.length === 0) return;
    await write(async (sql) => {
      for (const row of rows) {
        const { tenantId, hour, pushes, searches, spoofs } = row;
        await sql.activity.upsert({
          where: { tenantId_hour: { tenantId, hour } },
          create: row,
          update: {
            pushes: { increment: pushes },
            searches: { increment: searches },
            spoofs: { increment: spoofs },
          },
        });
      }
    });
  }

  const timer = setInterval(
    () => flush().catch((err) => log.warn({ err }, 'Activity counts were lost')),
    FLUSH_MS,
  ).unref();

  return {
    count({ tenantId }: TenantGrant, { pushes = 0, searches = 0, spoofs = 0 }: Partial<Counts>) {
      const hour = startOfHour(new Date());
      const key = `${tenantId} ${hour.getTime()}`;
      const row = unsaved.get(key) ?? { tenantId, hour, ...NONE };
      row.pushes += pushes;
      row.searches += searches;
      row.spoofs += spoofs;
      unsaved.set(key, row);
    },

    /** One point for each of the last hours, of the Grant's tenant or of all. */
    async hourly({ tenantId }: DeploymentGrant | TenantGrant, hours: number) {
      await flush();
      const first = startOfHour(new Date()).getTime() - (hours - 1) * HOUR_MS;
      const rows = await read.activity.groupBy({
        by: ['hour'],
        where: { hour: { gte: new Date(first) }, ...(tenantId && { tenantId }) },
        _sum: { pushes: true, searches: true, spoofs: true },
      });
      const sums = new Map(rows.map(({ hour, _sum }) => [hour.getTime(), _sum]));
      return Array.from({ length: hours }, (_, at) => {
        const hour = first + at * HOUR_MS;
        const sum = sums.get(hour);
        return {
          hour: new Date(hour),
          pushes: sum?.pushes ?? 0,
          searches: sum?.searches ?? 0,
          spoofs: sum?.spoofs ?? 0,
        };
      });
    },

    close() {
      clearInterval(timer);
      return flush();
    },
  };
}
