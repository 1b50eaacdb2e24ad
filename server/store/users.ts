import type { DeploymentRole } from '@/server/core/access';
import { notFound, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { type AuditEntry, change } from './change';
import { cursorOf, olderThan } from './cursor';
import type { Database, Sql } from './database';

const select = {
  id: true,
  name: true,
  email: true,
  issuer: true,
  deploymentRole: true,
  createdAt: true,
  disabledAt: true,
  memberships: { select: { tenantId: true, role: true }, orderBy: { tenantId: 'asc' } },
} as const;

export async function findPerson(sql: Sql, id: string) {
  const person = await sql.identity.findFirst({ where: { id, kind: 'person' }, select });
  if (!person) throw notFound('user');
  return person;
}

/** What is done to an account also shows in the log of each tenant that the account can read. */
export function inEveryLogOf(
  person: Awaited<ReturnType<typeof findPerson>>,
  facts: Omit<AuditEntry, 'target'> = {},
) {
  const tenantIds = [null, ...person.memberships.map(({ tenantId }) => tenantId)];
  return tenantIds.map(
    (tenantId): AuditEntry => ({ target: person.email ?? person.name, tenantId, ...facts }),
  );
}

export const endSessions = (sql: Sql, identityId: string, except?: string) =>
  sql.session.deleteMany({ where: { identityId, id: { not: except } } });

/** Checked after the change and inside its transaction, so two operators cannot demote each other at once. */
async function requireAnOperator(sql: Sql) {
  if (
    (await sql.identity.count({ where: { kind: 'person', deploymentRole: 'operator', disabledAt: null } })) >
    0
  )
    return;
  throw new Refusal('CONFLICT', 'This is the last operator. Make someone else an operator first.');
}

/** The people of the whole deployment, as operators see them. */
export function userDirectory(database: Database, grant: DeploymentGrant) {
  return {
    async list(search: string | undefined, { cursor, limit }: PageRequest) {
      const matching = search
        ? { OR: [{ name: database.containing(search) }, { email: database.containing(search) }] }
        : {};
      const rows = await database.read.identity.findMany({
        where: { kind: 'person', AND: [matching, olderThan('createdAt', cursor)] },
        select,
        orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
        take: limit + 1,
      });
      return toPage(rows, limit, ({ createdAt, id }) => cursorOf(createdAt, id));
    },

    setRole: (id: string, deploymentRole: DeploymentRole | null) =>
      change(database, grant, async (sql) => {
        const old = await findPerson(sql, id);
        if (old.deploymentRole === deploymentRole) return { value: old, audit: [] };
        const value = await sql.identity.update({ where: { id }, data: { deploymentRole }, select });
        if (old.deploymentRole === 'operator') {
          await requireAnOperator(sql);
          await sql.link.deleteMany({ where: { createdById: id } });
        }
        const entry = {
          target: old.email ?? old.name,
          before: { deploymentRole: old.deploymentRole },
          after: { deploymentRole },
        };
        return { value, audit: [entry] };
      }),

    setDisabled: (id: string, disabled: boolean) =>
      change(database, grant, async (sql) => {
        const old = await findPerson(sql, id);
        if ((old.disabledAt !== null) === disabled) return { value: old, audit: [] };
        const value = await sql.identity.update({
          where: { id },
          data: { disabledAt: disabled ? new Date() : null },
          select,
        });
        if (disabled) {
          if (old.deploymentRole === 'operator') await requireAnOperator(sql);
          await endSessions(sql, id);
          await sql.link.deleteMany({ where: { OR: [{ createdById: id }, { identityId: id }] } });
        }
        return { value, audit: inEveryLogOf(old, { before: { disabled: !disabled }, after: { disabled } }) };
      }),

    /** Leaves nobody who may have taken the account a way to use the role that it is about to get. */
    lockOut: (id: string) =>
      change(database, grant, async (sql) => {
        const person = await findPerson(sql, id);
        await sql.identity.update({ where: { id }, data: { passwordHash: null } });
        await endSessions(sql, id);
        await sql.link.deleteMany({ where: { identityId: id } });
        const where = { identityId: id, tenantId: null, revokedAt: null };
        const { count: tokensRevoked } = await sql.token.updateMany({
          where,
          data: { revokedAt: new Date() },
        });
        return { value: undefined, audit: inEveryLogOf(person, { after: { tokensRevoked } }) };
      }),

    signOutEverywhere: (id: string) =>
      change(database, grant, async (sql) => {
        const { email, name } = await findPerson(sql, id);
        const after = { sessions: (await endSessions(sql, id)).count };
        return { value: after, audit: [{ target: email ?? name, after }] };
      }),
  };
}
