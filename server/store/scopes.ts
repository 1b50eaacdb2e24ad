import { SHARED_TENANT, type Substrate, type Visibility } from '@/server/core/access';
import { type GrantedScope, isInPerson, type ScopeKey, type TenantGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import type { Database, Sql } from './database';
import type { Scope } from './generated/client';

export const TEAM_OWNER = '';

export function granted(grant: TenantGrant, row: Scope): GrantedScope {
  return {
    id: row.id,
    tenantId: row.tenantId,
    substrate: row.substrate,
    ownerId: row.ownerId,
    visibility: row.ownerId === TEAM_OWNER ? 'team' : 'private',
    version: row.version,
    epoch: row.epoch,
    collectionId: row.collectionId,
    indexError: row.indexError,
    // A token's list names its own tenant's repos; shared content is for everyone.
    repos: row.substrate === 'kb' && row.tenantId === grant.tenantId ? grant.repos : null,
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

/** The read filter: the tenant's team scope, the caller's private ones, and the knowledge base of `neo-shared`. */
export async function readableScopes(
  sql: Sql,
  grant: TenantGrant,
  substrate: Substrate,
): Promise<GrantedScope[]> {
  const owners = [TEAM_OWNER, grant.actor.id, ...(await sponsoredAgents(sql, grant))];
  const own = { tenantId: grant.tenantId, substrate, ownerId: { in: owners } };
  const shared = { tenantId: SHARED_TENANT, substrate, ownerId: TEAM_OWNER };
  const rows = await sql.scope.findMany({
    where: substrate === 'kb' ? { OR: [own, shared] } : own,
    orderBy: { id: 'asc' },
  });
  return rows.map((row) => granted(grant, row));
}

type Place = Omit<ScopeKey, 'id'>;

export const findScope = (sql: Sql, { tenantId, substrate, ownerId }: Place) =>
  sql.scope.findUnique({ where: { tenantId_substrate_ownerId: { tenantId, substrate, ownerId } } });

export const ensureScope = async (sql: Sql, { tenantId, substrate, ownerId }: Place) =>
  (await findScope(sql, { tenantId, substrate, ownerId })) ??
  sql.scope.create({ data: { id: randomId('scope'), tenantId, substrate, ownerId, version: 0 } });

/** The one scope that a write of this visibility acts on, made on first use. */
export async function writableScope(
  database: Database,
  grant: TenantGrant,
  substrate: Substrate,
  visibility: Visibility,
) {
  const isTeam = visibility === 'team' && grant.ceiling === 'team';
  const place = { tenantId: grant.tenantId, substrate, ownerId: isTeam ? TEAM_OWNER : grant.actor.id };
  return granted(
    grant,
    (await findScope(database.read, place)) ??
      (await database.write((sql) => ensureScope(sql, place), grant.tenantId)),
  );
}
