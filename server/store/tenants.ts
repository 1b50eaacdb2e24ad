import { pick, sumBy } from 'es-toolkit';
import { SHARED_TENANT, type SpoofMode, type TenantLabel } from '@/server/core/access';
import { badField, notFound, Refusal } from '@/server/core/errors';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { change } from './change';
import type { Database, Sql } from './database';
import type { Tenant } from './generated/client';
import { purgeTenant, rowsLeftOf } from './purge';
import { TEAM_OWNER } from './scopes';
import { countMemories, usageOf } from './usage';

export interface TenantSettings {
  name?: string;
  status?: 'active' | 'suspended';
  spoofMode?: SpoofMode | null;
  maxChunks?: number | null;
  maxBytes?: number | null;
  maxMemories?: number | null;
  requestsPerMinute?: number | null;
}

const NOT_DELETED = { status: { not: 'deleted' } } as const;

const withUsage = async (sql: Sql, { maxBytes, ...tenant }: Tenant) => ({
  ...tenant,
  slug: tenant.id,
  maxBytes: maxBytes === null ? null : Number(maxBytes),
  usage: await usageOf(sql, tenant.id),
});

async function existing(sql: Sql, id: string) {
  const tenant = await sql.tenant.findFirst({ where: { id, ...NOT_DELETED } });
  if (!tenant) throw notFound('tenant');
  return tenant;
}

const dueOrErased = (id: string) => ({
  id,
  OR: [{ status: 'deleted' as const }, { eraseAt: { lte: new Date() } }],
});

/** The registry of all tenants. */
export function tenantRegistry(database: Database, grant: DeploymentGrant) {
  const { read } = database;
  return {
    async list(
      filter: { search?: string; status?: 'active' | 'suspended'; label?: TenantLabel },
      { cursor, limit }: PageRequest,
    ) {
      const { search, status, label } = filter;
      const rows = await read.tenant.findMany({
        where: {
          id: { gt: cursor ?? '' },
          status: status ?? NOT_DELETED.status,
          label,
          ...(search && { OR: [{ id: database.containing(search) }, { name: database.containing(search) }] }),
        },
        orderBy: { id: 'asc' },
        take: limit + 1,
      });
      const { items, nextCursor } = toPage(rows, limit, ({ id }) => id);
      return { items: await Promise.all(items.map((tenant) => withUsage(read, tenant))), nextCursor };
    },

    create: (id: string, settings: TenantSettings & { name: string; label?: TenantLabel }) =>
      change(database, grant, async (sql) => {
        if (await sql.tenant.findUnique({ where: { id } })) {
          throw badField('slug', `The slug ${id} is taken. A slug is never used twice.`, 'CONFLICT');
        }
        const tenant = await sql.tenant.create({
          data: { id, status: 'active', createdAt: new Date(), ...settings },
        });
        return {
          value: await withUsage(sql, tenant),
          audit: [{ target: id, tenantId: id, after: settings }],
        };
      }),

    update: (id: string, settings: TenantSettings) =>
      change(database, grant, async (sql) => {
        const old = await withUsage(sql, await existing(sql, id));
        if (id === SHARED_TENANT && settings.status === 'suspended') {
          throw new Refusal(
            'BAD_REQUEST',
            `${SHARED_TENANT} cannot be suspended. Revoke its tokens instead.`,
          );
        }
        if (old.eraseAt && settings.status === 'active') {
          throw new Refusal('CONFLICT', 'This tenant is due to be erased. Call that off first.');
        }
        const fields = Object.keys(settings) as (keyof TenantSettings)[];
        const changed = fields.filter(
          (field) => settings[field] !== undefined && settings[field] !== old[field],
        );
        const after = pick(settings, changed);
        const tenant = await sql.tenant.update({ where: { id }, data: after });
        const audit =
          changed.length > 0 ? [{ target: id, tenantId: id, before: pick(old, changed), after }] : [];
        return { value: await withUsage(sql, tenant), audit };
      }),

    get: (id: string) => existing(read, id),

    /** Suspends the tenant until it is erased. Null calls the erasure off, and leaves it suspended. */
    scheduleErasure: (id: string, eraseAt: Date | null) =>
      change(database, grant, async (sql) => {
        const old = await existing(sql, id);
        if (id === SHARED_TENANT)
          throw new Refusal('BAD_REQUEST', `${SHARED_TENANT} cannot be erased. Delete its repos instead.`);
        if (!old.eraseAt && !eraseAt)
          throw new Refusal('CONFLICT', 'No erasure is scheduled for this tenant.');
        const tenant = await sql.tenant.update({ where: { id }, data: { eraseAt, status: 'suspended' } });
        return {
          value: await withUsage(sql, tenant),
          audit: [{ target: id, tenantId: id, before: { eraseAt: old.eraseAt }, after: { eraseAt } }],
        };
      }),

    dueForErasure: () =>
      read.tenant.findMany({ where: { eraseAt: { lte: new Date() } }, select: { id: true } }),

    /** Due, or erased already, perhaps only in part. */
    isDueOrErased: async (id: string) => (await read.tenant.count({ where: dueOrErased(id) })) > 0,

    /** Only the slug remains, and a row in the deployment's chain. Returns how many rows of it are left. */
    purge: (id: string, { isThrowAway }: { isThrowAway: boolean }) =>
      change(database, grant, async (sql) => {
        const isNew = (await sql.tenant.count({ where: { id, ...NOT_DELETED } })) > 0;
        if (!isThrowAway && (await sql.tenant.count({ where: dueOrErased(id) })) === 0) {
          throw new Refusal('CONFLICT', 'The erasure was called off, so nothing was erased.');
        }
        await purgeTenant(sql, id);
        return { value: await rowsLeftOf(sql, id), audit: isNew ? [{ target: id }] : [] };
      }),

    /** Deployment-wide counts. */
    async summary() {
      const byStatus = await read.tenant.groupBy({
        by: ['status'],
        where: { id: { not: SHARED_TENANT } },
        _count: true,
      });
      const counted = (status: Tenant['status']) =>
        byStatus.find((row) => row.status === status)?._count ?? 0;
      const { _sum, _count } = await read.repo.aggregate({
        _sum: { chunkCount: true, byteCount: true },
        _count: true,
      });
      return {
        tenants: {
          active: counted('active'),
          suspended: counted('suspended'),
          samples: await read.tenant.count({ where: { label: 'sample', ...NOT_DELETED } }),
        },
        content: {
          memories: await countMemories(read),
          repos: _count,
          chunks: _sum.chunkCount ?? 0,
          bytes: Number(_sum.byteCount ?? 0),
        },
      };
    },

    /** How much waits for vectors, and the scopes whose indexing has stopped. */
    async indexing() {
      const waiting = await read.backlog.groupBy({ by: ['scopeId'], _count: true, _max: { error: true } });
      const scopes = await read.scope.findMany({
        where: { id: { in: waiting.map(({ scopeId }) => scopeId) } },
      });
      const stalled = waiting.flatMap(({ scopeId, _count: pending, _max }) => {
        const scope = scopes.find(({ id }) => id === scopeId);
        const reason = scope?.indexError ?? _max.error;
        return scope && reason
          ? [{ tenantId: scope.tenantId, substrate: scope.substrate, pending, reason }]
          : [];
      });
      return { pending: sumBy(waiting, (row) => row._count), stalled };
    },
  };
}

/** One tenant's settings and counts. */
export const tenantProfile = ({ read }: Database, { tenantId, repos }: TenantGrant) => ({
  get: async () => withUsage(read, await existing(read, tenantId)),

  /** Private repos are left out: even their names are their owners' alone. */
  async teamRepos() {
    const rows = await read.repo.findMany({
      where: { scope: { tenantId, ownerId: TEAM_OWNER }, ...(repos && { slug: { in: [...repos] } }) },
      orderBy: { slug: 'asc' },
    });
    return rows.map(({ slug, byteCount, ...repo }) => ({
      ...repo,
      repoSlug: slug,
      byteCount: Number(byteCount),
    }));
  },
});
