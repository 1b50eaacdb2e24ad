import { notFound } from '@/server/core/errors';
import type { TenantGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { change } from './change';
import type { Database } from './database';
import { type Bequest, bequeath } from './private-content';

export function agentStore(database: Database, grant: TenantGrant) {
  const { tenantId } = grant;
  const present = { tenantId, disabledAt: null };

  return {
    async list({ cursor, limit }: PageRequest) {
      const { read } = database;
      const rows = await read.identity.findMany({
        where: { ...present, name: { gt: cursor ?? '' } },
        orderBy: { name: 'asc' },
        take: limit + 1,
      });
      const sponsors = await read.identity.findMany({
        where: { memberships: { some: { tenantId } } },
        select: { id: true, name: true },
      });
      const agents = rows.map(({ id, name, createdAt, sponsorId }) => ({
        id,
        name,
        createdAt,
        sponsor: sponsors.find(({ id }) => id === sponsorId) ?? null,
      }));
      return toPage(agents, limit, ({ name }) => name);
    },

    /** Its name is set free, and a later agent of that name is another identity. */
    remove: (id: string, bequest: Bequest) =>
      change(database, grant, async (sql) => {
        const agent = await sql.identity.findFirst({ where: { ...present, id } });
        if (!agent) throw notFound('agent');
        const after = await bequeath(sql, tenantId, id, bequest);
        const now = new Date();
        await sql.token.updateMany({ where: { identityId: id, revokedAt: null }, data: { revokedAt: now } });
        await sql.identity.update({
          where: { id },
          data: { disabledAt: now, name: `${agent.name} (removed ${id.slice(-6)})` },
        });
        return { value: undefined, audit: [{ target: agent.name, after }] };
      }),
  };
}
