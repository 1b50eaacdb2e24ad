import { z } from 'zod';
import { TOKEN_SCOPES, type TokenScope, type Visibility } from '@/server/core/access';
import { badField, notFound } from '@/server/core/errors';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { type PageRequest, toPage } from '@/server/core/page';
import { type AuditEntry, change } from './change';
import { cursorOf, olderThan } from './cursor';
import type { Database, Sql } from './database';
import type { Prisma, Token } from './generated/client';

export interface TokenTerms {
  scopes: TokenScope[];
  repos: string[] | null;
  visibility: Visibility;
  expiresAt: Date | null;
}

/** All that is kept of a token's secret. */
export interface TokenDigest {
  hash: string;
  prefix: string;
}

const lists = z.object({ scopes: z.array(z.enum(TOKEN_SCOPES)), repos: z.array(z.string()).nullable() });

export const withLists = <Row extends Pick<Token, 'scopes' | 'repos'>>(row: Row) => {
  const { scopes, repos, ...rest } = row;
  return { ...rest, ...lists.parse({ scopes, repos }) };
};

const include = { identity: { select: { id: true, name: true, kind: true } } } as const;

async function insert(
  sql: Sql,
  tenantId: string | null,
  identityId: string,
  terms: TokenTerms,
  digest: TokenDigest,
) {
  const { scopes, repos, visibility, expiresAt } = terms;
  const row = await sql.token.create({
    data: {
      id: randomId('token'),
      tenantId,
      identityId,
      scopes,
      repos: repos ?? undefined,
      visibility,
      expiresAt,
      ...digest,
      createdAt: new Date(),
    },
    include,
  });
  const after = { identity: row.identity.name, scopes, repos, visibility, expiresAt };
  return { value: withLists(row), audit: [{ target: row.id, tenantId, after }] satisfies AuditEntry[] };
}

/** The tokens that match `mine`: a tenant's, or a person's. */
function tokensWhere(database: Database, grant: DeploymentGrant | TenantGrant, mine: Prisma.TokenWhereInput) {
  async function find(sql: Sql, id: string) {
    const row = await sql.token.findFirst({ where: { AND: [mine, { id }] }, include });
    if (!row) throw notFound('token');
    return withLists(row);
  }

  return {
    get: (id: string) => find(database.read, id),

    async list({ cursor, limit }: PageRequest) {
      const rows = await database.read.token.findMany({
        where: { AND: [mine, olderThan('createdAt', cursor)] },
        include,
        orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
        take: limit + 1,
      });
      return toPage(rows.map(withLists), limit, ({ createdAt, id }) => cursorOf(createdAt, id));
    },

    revoke: (id: string) =>
      change(database, grant, async (sql) => {
        const token = await find(sql, id);
        if (token.revokedAt) return { value: token, audit: [] };
        const after = { revokedAt: new Date() };
        await sql.token.update({ where: { id }, data: after });
        const entry = {
          target: id,
          tenantId: token.tenantId,
          before: { identity: token.identity.name },
          after,
        };
        return { value: { ...token, ...after }, audit: [entry] };
      }),

    /** Issues a twin, and lets the old token run on until `oldExpiresAt` at the latest. */
    rotate: (id: string, digest: TokenDigest, expiresAt: Date | null, oldExpiresAt: Date) =>
      change(database, grant, async (sql) => {
        const old = await find(sql, id);
        if (old.revokedAt) throw badField('id', 'A revoked token cannot be rotated. Create a new one.');
        const after = {
          expiresAt: old.expiresAt && old.expiresAt < oldExpiresAt ? old.expiresAt : oldExpiresAt,
        };
        await sql.token.update({ where: { id }, data: after });
        const { value, audit } = await insert(
          sql,
          old.tenantId,
          old.identityId,
          { ...old, expiresAt },
          digest,
        );
        return {
          value,
          audit: [
            { target: id, tenantId: old.tenantId, before: { expiresAt: old.expiresAt }, after },
            ...audit,
          ],
        };
      }),
  };
}

export type TokenList = ReturnType<typeof tokensWhere>;

async function agentNamed(sql: Sql, { tenantId, actor }: TenantGrant, name: string) {
  const known = await sql.identity.findUnique({ where: { tenantId_name: { tenantId, name } } });
  if (known) return known;
  const members = await sql.membership.findMany({
    where: { tenantId, OR: [{ identityId: actor.id }, { identity: { email: name.toLowerCase() } }] },
    select: { identityId: true, identity: { select: { email: true } } },
  });
  if (members.some(({ identity }) => identity.email === name.toLowerCase())) {
    throw badField('identity', "That is a member's address. An agent needs a name of its own.");
  }
  const sponsorId = members.length > 0 ? actor.id : null;
  return sql.identity.create({
    data: { id: randomId('agent'), kind: 'agent', name, tenantId, sponsorId, createdAt: new Date() },
  });
}

export const issueToAgent = async (
  sql: Sql,
  grant: TenantGrant,
  name: string,
  terms: TokenTerms,
  digest: TokenDigest,
) => insert(sql, grant.tenantId, (await agentNamed(sql, grant, name)).id, terms, digest);

export const tenantTokens = (database: Database, grant: TenantGrant) => ({
  ...tokensWhere(database, grant, { tenantId: grant.tenantId }),

  issueToAgent: (name: string, terms: TokenTerms, digest: TokenDigest) =>
    change(database, grant, (sql) => issueToAgent(sql, grant, name, terms, digest)),
});

export const personalTokens = (database: Database, grant: DeploymentGrant) => ({
  ...tokensWhere(database, grant, { identityId: grant.actor.id }),

  issue: (tenantId: string | null, terms: TokenTerms, digest: TokenDigest) =>
    change(database, grant, (sql) => insert(sql, tenantId, grant.actor.id, terms, digest)),
});

/** The tokens that carry a deployment role, whoever holds them. */
export const deploymentTokens = (database: Database, grant: DeploymentGrant) => ({
  ...tokensWhere(database, grant, { tenantId: null }),

  issueBootstrap: (terms: TokenTerms, digest: TokenDigest) =>
    change(database, grant, async (sql) => {
      const { id } = await sql.identity.create({
        data: {
          id: randomId('agent'),
          kind: 'agent',
          name: 'bootstrap',
          deploymentRole: 'operator',
          createdAt: new Date(),
        },
      });
      return insert(sql, null, id, terms, digest);
    }),
});
