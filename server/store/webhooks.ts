import { notFound } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { DAY_MS, fromNow } from '@/server/core/time';
import { change } from './change';
import { type Database, inLane, type Sql } from './database';
import type { Webhook } from './generated/client';

export type { Webhook };

const DELIVERIES_KEPT_MS = 30 * DAY_MS;

async function find(sql: Sql, id: string) {
  const webhook = await sql.webhook.findUnique({ where: { id } });
  if (!webhook) throw notFound('webhook');
  return webhook;
}

export function webhookStore(database: Database, grant: DeploymentGrant) {
  const { read, write } = inLane(database, 'all alerts');
  return {
    all: () => read.webhook.findMany({ orderBy: { createdAt: 'asc' } }),

    lastDelivery: (webhookId: string) =>
      read.delivery.findFirst({ where: { webhookId, attempts: { gt: 0 } }, orderBy: { createdAt: 'desc' } }),

    create: ({ sealed, ...shown }: Omit<Webhook, 'id' | 'createdAt'>) =>
      change(database, grant, async (sql) => {
        const webhook = await sql.webhook.create({
          data: { id: randomId('webhook'), createdAt: new Date(), sealed, ...shown },
        });
        return { value: webhook, audit: [{ target: webhook.id, after: shown }] };
      }),

    remove: (id: string) =>
      change(database, grant, async (sql) => {
        const { name, host } = await find(sql, id);
        await sql.delivery.deleteMany({ where: { webhookId: id } });
        await sql.webhook.delete({ where: { id } });
        return { value: { id }, audit: [{ target: id, before: { name, host } }] };
      }),

    /** Notes a test message, which is tried once and at once. */
    beginTest: (id: string, notice: string) =>
      change(database, grant, async (sql) => {
        const webhook = await find(sql, id);
        const delivery = await sql.delivery.create({
          data: { id: randomId('delivery'), webhookId: id, notice, attempts: 0, createdAt: new Date() },
        });
        return { value: { webhook, delivery }, audit: [{ target: id }] };
      }),

    /** Oldest first, so that "resolved" never overtakes "raised". */
    waiting: (webhookId: string) =>
      read.delivery.findMany({
        where: { webhookId, nextAt: { not: null } },
        orderBy: { createdAt: 'asc' },
        take: 100,
      }),

    noteAttempt: (id: string, error: string | null, nextAt: Date | null) =>
      write(async (sql) => {
        await sql.delivery.updateMany({ where: { id }, data: { error, nextAt, attempts: { increment: 1 } } });
        await sql.delivery.deleteMany({
          where: { nextAt: null, createdAt: { lt: fromNow(-DELIVERIES_KEPT_MS) } },
        });
      }),
  };
}
