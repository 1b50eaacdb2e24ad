import { SHARED_TENANT, type TenantRole } from '@/server/core/access';
import { notFound, Refusal } from '@/server/core/errors';
import type { TenantGrant } from '@/server/core/grant';
import { type AuditEntry, change } from './change';
import type { Database, Sql } from './database';
import { type Bequest, bequeath, privateContentOf } from './private-content';

const include = { identity: { select: { id: true, name: true, email: true, disabledAt: true } } } as const;

export function refuseMembersOf(tenantId: string) {
  if (tenantId !== SHARED_TENANT) return;
  throw new Refusal(
    'BAD_REQUEST',
    `${SHARED_TENANT} has no members: only tokens that an operator issues write to it.`,
  );
}

/** Gives, changes or ends a membership, and withdraws whatever rested on the old role. */
export async function setMembership(
  sql: Sql,
  tenantId: string,
  identityId: string,
  role: TenantRole | null,
): Promise<AuditEntry[]> {
  refuseMembersOf(tenantId);
  const key = { tenantId, identityId };
  const where = { tenantId_identityId: key };
  const before = (await sql.membership.findUnique({ where }))?.role ?? null;
  if (before === role) return [];
  if (role) {
    await sql.membership.upsert({ where, create: { ...key, role, createdAt: new Date() }, update: { role } });
  } else {
    await sql.membership.delete({ where });
    await sql.token.updateMany({ where: { ...key, revokedAt: null }, data: { revokedAt: new Date() } });
  }
  if (before === 'admin') await sql.link.deleteMany({ where: { tenantId, createdById: identityId } });
  const { email, name } = await sql.identity.findUniqueOrThrow({ where: { id: identityId } });
  return [{ target: email ?? name, tenantId, before: { role: before }, after: { role } }];
}

export function memberStore(database: Database, grant: TenantGrant) {
  const { tenantId } = grant;
  const workingAdmins = (sql: Sql) =>
    sql.membership.count({ where: { tenantId, role: 'admin', identity: { disabledAt: null } } });

  return {
    async list() {
      const rows = await database.read.membership.findMany({
        where: { tenantId },
        include,
        orderBy: { createdAt: 'asc' },
      });
      return rows.map(({ identity, role, createdAt }) => ({ ...identity, role, joinedAt: createdAt }));
    },

    async privateContent(identityId: string) {
      const belongs = { id: identityId, OR: [{ tenantId }, { memberships: { some: { tenantId } } }] };
      if ((await database.read.identity.count({ where: belongs })) === 0) throw notFound('member');
      return privateContentOf(database.read, tenantId, identityId);
    },

    join: (role: TenantRole) =>
      change(database, grant, async (sql) => ({
        value: { role },
        audit: await setMembership(sql, tenantId, grant.actor.id, role),
      })),

    /** A null role removes the member. */
    setRole: (identityId: string, role: TenantRole | null, bequest: Bequest = {}) =>
      change(database, grant, async (sql) => {
        const member = await sql.membership.findFirst({ where: { tenantId, identityId } });
        if (!member) throw notFound('member');
        const fate = role ? undefined : await bequeath(sql, tenantId, identityId, bequest);
        const audit = (await setMembership(sql, tenantId, identityId, role)).map((entry) => ({
          ...entry,
          after: { role, ...fate },
        }));
        // An operator can always invite another admin; the tenant itself could not.
        if (
          member.role === 'admin' &&
          grant.deploymentRole !== 'operator' &&
          (await workingAdmins(sql)) === 0
        ) {
          throw new Refusal(
            'CONFLICT',
            'This is the last admin of the tenant. Make someone else an admin first.',
          );
        }
        return { value: { role }, audit };
      }),
  };
}
