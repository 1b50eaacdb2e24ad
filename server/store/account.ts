import { notFound } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { change } from './change';
import type { Database } from './database';
import { endSessions } from './users';

/** The caller's own memberships, password and sessions. */
export function accountStore(database: Database, grant: DeploymentGrant) {
  const { read } = database;
  const identityId = grant.actor.id;
  const target = grant.actor.email ?? grant.actor.name;

  return {
    async memberships() {
      const rows = await read.membership.findMany({
        where: { identityId },
        select: { role: true, tenant: { select: { id: true, name: true, status: true } } },
        orderBy: { tenantId: 'asc' },
      });
      return rows.map(({ role, tenant }) => ({
        tenantId: tenant.id,
        name: tenant.name,
        status: tenant.status,
        role,
      }));
    },

    passwordHash: async () =>
      (await read.identity.findUnique({ where: { id: identityId } }))?.passwordHash ?? null,

    setPassword: (passwordHash: string) =>
      change(database, grant, async (sql) => {
        await sql.identity.update({ where: { id: identityId }, data: { passwordHash } });
        await sql.link.deleteMany({ where: { identityId } });
        const after = { otherSessionsEnded: (await endSessions(sql, identityId, grant.credential.id)).count };
        return { value: after, audit: [{ target, after }] };
      }),

    sessions: () =>
      read.session.findMany({
        where: { identityId, expiresAt: { gt: new Date() } },
        orderBy: { createdAt: 'desc' },
      }),

    startSession: (userAgent: string, expiresAt: Date) =>
      change(database, grant, async (sql) => {
        const now = new Date();
        await sql.session.deleteMany({ where: { identityId, expiresAt: { lt: now } } });
        const { id } = await sql.session.create({
          data: {
            id: randomId('session'),
            identityId,
            address: grant.request.address,
            userAgent,
            createdAt: now,
            expiresAt,
          },
        });
        return { value: id, audit: [{ target, after: { session: id } }] };
      }),

    endSession: (id: string) =>
      change(database, grant, async (sql) => {
        if ((await sql.session.deleteMany({ where: { id, identityId } })).count === 0)
          throw notFound('session');
        return { value: { id }, audit: [{ target, before: { session: id } }] };
      }),
  };
}
