import type { DeploymentRole, TenantRole } from '@/server/core/access';
import { badField, notFound, Refusal } from '@/server/core/errors';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { type AuditEntry, change } from './change';
import type { Database, Sql } from './database';
import type { Link, Prisma } from './generated/client';
import { refuseMembersOf, setMembership } from './members';
import { endSessions, findPerson, inEveryLogOf } from './users';

export interface LinkSecret {
  hash: string;
  expiresAt: Date;
}

export interface NewPerson {
  name: string;
  email: string;
  passwordHash: string;
}

export type Offer = { label: string } & ({ role: TenantRole } | { deploymentRole: DeploymentRole });

export const spentLink = () =>
  new Refusal('NOT_FOUND', 'This link has been used, has expired or was withdrawn. Ask for a new one.');

type LinkFields = Omit<Prisma.LinkCreateInput, 'id' | 'createdById' | 'createdAt'>;

const insert = (sql: Sql, { actor }: DeploymentGrant | TenantGrant, fields: LinkFields) =>
  sql.link.create({
    data: { id: randomId('link'), createdById: actor.id, createdAt: new Date(), ...fields },
  });

/** Invitations to the Grant's tenant, or to a deployment role. */
export function invitationStore(database: Database, grant: DeploymentGrant | TenantGrant) {
  const mine = { purpose: 'invitation', tenantId: grant.tenantId } as const;
  return {
    list: () =>
      database.read.link.findMany({
        where: { ...mine, expiresAt: { gt: new Date() } },
        orderBy: { createdAt: 'desc' },
      }),

    create: (offer: Offer, secret: LinkSecret) =>
      change(database, grant, async (sql) => {
        if (grant.tenantId) refuseMembersOf(grant.tenantId);
        const link = await insert(sql, grant, { ...mine, ...offer, ...secret });
        return { value: link, audit: [{ target: link.id, after: offer }] };
      }),

    withdraw: (id: string) =>
      change(database, grant, async (sql) => {
        const link = await sql.link.findFirst({ where: { ...mine, id } });
        if (!link) throw notFound('invitation');
        await sql.link.delete({ where: { id } });
        return { value: { id }, audit: [{ target: id, before: { label: link.label } }] };
      }),
  };
}

/** Deleting it is what spends it, so two uses at once cannot both succeed. */
async function spend(sql: Sql, id: string) {
  const link = await sql.link.findFirst({ where: { id, expiresAt: { gt: new Date() } } });
  if (!link) throw spentLink();
  return sql.link.delete({ where: { id } });
}

/** A link never lowers a role that its user already has. */
async function bestow(sql: Sql, link: Link, identityId: string): Promise<AuditEntry[]> {
  const person = await findPerson(sql, identityId);
  if (link.tenantId) {
    if (person.memberships.some(({ tenantId }) => tenantId === link.tenantId)) {
      throw new Refusal('CONFLICT', 'You are already a member of this tenant. The link is still unused.');
    }
    return setMembership(sql, link.tenantId, identityId, link.role);
  }
  const deploymentRole = person.deploymentRole === 'operator' ? 'operator' : link.deploymentRole;
  await sql.identity.update({ where: { id: identityId }, data: { deploymentRole } });
  if (deploymentRole === 'operator') await sql.link.deleteMany({ where: { purpose: 'setup' } });
  return [
    {
      target: person.email ?? person.name,
      before: { deploymentRole: person.deploymentRole },
      after: { deploymentRole },
    },
  ];
}

export function linkStore(database: Database, grant: DeploymentGrant) {
  return {
    /** Replaces any earlier one, so only the link last printed works. */
    createSetup: (secret: LinkSecret, label: string | null = null) =>
      change(database, grant, async (sql) => {
        await sql.link.deleteMany({ where: { purpose: 'setup' } });
        const { id } = await insert(sql, grant, {
          purpose: 'setup',
          deploymentRole: 'operator',
          label,
          ...secret,
        });
        return { value: undefined, audit: [{ target: id }] };
      }),

    createReset: (identityId: string, secret: LinkSecret) =>
      change(database, grant, async (sql) => {
        const person = await findPerson(sql, identityId);
        if (!person.email)
          throw new Refusal(
            'BAD_REQUEST',
            'This user signs in through an identity provider, not by password.',
          );
        await sql.link.deleteMany({ where: { identityId } });
        await insert(sql, grant, { purpose: 'reset', identityId, label: person.email, ...secret });
        return { value: undefined, audit: inEveryLogOf(person) };
      }),

    /** Makes the Grant's actor a person with what the link offers. */
    signUp: (linkId: string, person: NewPerson) =>
      change(database, grant, async (sql) => {
        const link = await spend(sql, linkId);
        if (await sql.identity.findUnique({ where: { email: person.email } })) {
          throw badField(
            'email',
            'This address has an account. Sign in, then open the link again.',
            'CONFLICT',
          );
        }
        await sql.identity.create({
          data: { id: grant.actor.id, kind: 'person', createdAt: new Date(), ...person },
        });
        return { value: link, audit: await bestow(sql, link, grant.actor.id) };
      }),

    accept: (linkId: string) =>
      change(database, grant, async (sql) => {
        const link = await spend(sql, linkId);
        return { value: link, audit: await bestow(sql, link, grant.actor.id) };
      }),

    resetPassword: (linkId: string, passwordHash: string) =>
      change(database, grant, async (sql) => {
        const person = await findPerson(sql, (await spend(sql, linkId)).identityId ?? '');
        await sql.identity.update({ where: { id: person.id }, data: { passwordHash } });
        await endSessions(sql, person.id);
        return { value: undefined, audit: inEveryLogOf(person) };
      }),
  };
}
