import { notFound } from '@/server/core/errors';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { change } from './change';
import { cursorOf, olderThan } from './cursor';
import type { Database } from './database';
import type { SpoofField, SpoofOutcome } from './generated/client';

export interface SpoofFilter {
  tenantId?: string;
  field?: SpoofField;
  outcome?: SpoofOutcome;
  status?: 'open' | 'reviewed';
  credentialId?: string;
  since?: Date;
  until?: Date;
}

/** Counting stops here, so that the overview costs the same after a flood. */
const OPEN_COUNT_CAP = 100;

/** The spoof events of the Grant's tenant, or of all tenants. */
export function spoofLog(database: Database, grant: DeploymentGrant | TenantGrant) {
  const { read } = database;
  const mine = grant.tenantId ? { tenantId: grant.tenantId } : {};

  return {
    async list(
      { tenantId, field, outcome, status, credentialId, since, until }: SpoofFilter,
      { cursor, limit }: PageRequest,
    ) {
      const filter = {
        tenantId,
        field,
        outcome,
        credentialId,
        reviewed: status && status === 'reviewed',
        firstAt: { gte: since, lt: until },
      };
      const rows = await read.spoofEvent.findMany({
        where: { AND: [mine, filter, olderThan('firstAt', cursor)] },
        orderBy: [{ firstAt: 'desc' }, { id: 'desc' }],
        take: limit + 1,
      });
      return toPage(rows, limit, ({ firstAt, id }) => cursorOf(firstAt, id));
    },

    async get(id: string) {
      const event = await read.spoofEvent.findFirst({ where: { ...mine, id } });
      if (!event) throw notFound('spoof event');
      const token = await read.token.findFirst({
        where: { id: event.credentialId, tenantId: event.tenantId },
        select: { id: true, prefix: true, revokedAt: true, expiresAt: true },
      });
      return { ...event, token };
    },

    async openCount() {
      // Not Prisma's `count` with `take`, which sorts every row first.
      const open = {
        where: { ...mine, reviewed: false },
        select: { id: true },
        orderBy: { firstAt: 'desc' },
      } as const;
      const count = (await read.spoofEvent.findMany({ ...open, take: OPEN_COUNT_CAP + 1 })).length;
      return { count: Math.min(count, OPEN_COUNT_CAP), more: count > OPEN_COUNT_CAP };
    },

    review: (ids: string[], note: string | null) =>
      change(database, grant, async (sql) => {
        const where = { ...mine, id: { in: ids } };
        const events = await sql.spoofEvent.findMany({ where, select: { id: true, tenantId: true } });
        if (events.length < new Set(ids).size) throw notFound('spoof event');
        const reviewedBy = grant.actor.email ?? grant.actor.name;
        await sql.spoofEvent.updateMany({
          where,
          data: { reviewed: true, reviewedAt: new Date(), reviewedBy, note },
        });
        const audit = Array.from(
          Map.groupBy(events, ({ tenantId }) => tenantId),
          ([tenantId, own]) => ({
            tenantId,
            target: own.map(({ id }) => id).join(', '),
            after: { note },
          }),
        );
        return { value: { reviewed: events.length }, audit };
      }),
  };
}
