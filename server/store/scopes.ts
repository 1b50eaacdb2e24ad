import { SHARED_TENANT, type Visibility } from '@/server/core/access';
import { type GrantedScope, isInPerson, type TenantGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import type { Database, Sql } from './database';
import type { Scope } from './generated/client';

export const TEAM_OWNER = '';
const substrate = 'kb';

export function granted(grant: TenantGrant, row: Scope): GrantedScope {
  return {
    id: row.id,
    tenantId: row.tenantId,
    visibility: row.ownerId === TEAM_OWNER ? 'team' : 'private',
    version: row.version,
    collectionId: row.collectionId,
    indexError: row.indexError,
    // A token's list names its own tenant's repos; shared content is for everyone.
    repos: row.tenantId === grant.tenantId ? grant.repos : null,
  } as GrantedScope;
}

/** The rows of a scope that its Grant reaches. */
export const within = ({ id, repos }: GrantedScope) => ({
  scopeId: id,
  ...(repos && { repoSlug: { in: [...repos] } }),
});

async function sponsoredAgents(sql: Sql, { actor, credential, tenantId }: TenantGrant) {
  if (!isInPerson(credential)) return [];
  const agents = await sql.identity.findMany({
    where: { sponsorId: actor.id, tenantId },
    select: { id: true },
  });
  return agents.map(({ id }) => id);
}

/** The read filter: the tenant's team scope, the caller's private ones, and `neo-shared`. */
export async function readableScopes(sql: Sql, grant: TenantGrant): Promise<GrantedScope[]> {
  const owners = [TEAM_OWNER, grant.actor.id, ...(await sponsoredAgents(sql, grant))];
  const rows = await sql.scope.findMany({
    where: {
      OR: [
        { tenantId: grant.tenantId, substrate, ownerId: { in: owners } },
        { tenantId: SHARED_TENANT, substrate, ownerId: TEAM_OWNER },
      ],
    },
    orderBy: { id: 'asc' },
  });
  return rows.map((row) => granted(grant, row));
}

/** The one scope that a write of this visibility acts on, made on first use. */
export async function writableScope(database: Database, grant: TenantGrant, visibility: Visibility) {
  const isTeam = visibility === 'team' && grant.ceiling === 'team';
  const key = { tenantId: grant.tenantId, substrate, ownerId: isTeam ? TEAM_OWNER : grant.actor.id };
  const where = { tenantId_substrate_ownerId: key };
  const row =
    (await database.read.scope.findUnique({ where })) ??
    (await database.write((sql) =>
      sql.scope.upsert({ where, create: { id: randomId('scope'), ...key, version: 0 }, update: {} }),
    ));
  return granted(grant, row);
}
