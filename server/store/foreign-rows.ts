import type { Substrate } from '@/server/core/access';
import type { DeploymentGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import type { Row } from '@/server/core/rows';
import { change } from './change';
import { type Database, inSlices } from './database';
import type { Scratch } from './loader';
import { ScopeEdit } from './scope-edit';
import { ensureScope } from './scopes';

export interface ForeignRows {
  tenantId: string;
  substrate: Substrate;
  ownerId: string;
  rows: Row<'chunk'>[];
}

/** Gathers loose chunks, from a source that knows no files or scopes, in a scratch database. */
export function foreignRows(database: Database, grant: DeploymentGrant, scratch: Scratch) {
  return {
    hasTenant: async (id: string) => (await database.read.tenant.count({ where: { id } })) > 0,

    /** Null for a slug that has been erased. */
    ensureTenant: (id: string) =>
      change(database, grant, async (sql) => {
        const known = await sql.tenant.findUnique({ where: { id } });
        const tenant =
          known ??
          (await sql.tenant.create({ data: { id, name: id, status: 'active', createdAt: new Date() } }));
        return {
          value: tenant.status === 'deleted' ? null : tenant,
          audit: known ? [] : [{ target: id, tenantId: id, after: { name: id } }],
        };
      }),

    ensureAgent: (tenantId: string, name: string) =>
      change(database, grant, async (sql) => {
        const known = await sql.identity.findUnique({ where: { tenantId_name: { tenantId, name } } });
        const { id } =
          known ??
          (await sql.identity.create({
            data: { id: randomId('agent'), kind: 'agent', name, tenantId, createdAt: new Date() },
          }));
        return { value: id, audit: known ? [] : [{ target: name, tenantId }] };
      }),

    add: ({ rows, ...place }: ForeignRows) =>
      scratch.database.write(async (sql) => {
        const tenant = { id: place.tenantId, name: '', status: 'active', createdAt: new Date() } as const;
        await sql.tenant.upsert({ where: { id: tenant.id }, create: tenant, update: {} });
        const scope = await ensureScope(sql, place);
        const byId = new Map(rows.map((row) => [row.id, row]));
        for (const { id } of await sql.chunk.findMany({
          where: { scopeId: scope.id, id: { in: [...byId.keys()] } },
          select: { id: true },
        }))
          byId.delete(id);
        const edit = await ScopeEdit.begin(sql, scope);
        for (const row of byId.values()) edit.add(row);
        await edit.apply();
      }),

    /** Makes the files that the chunks imply. They have no digest, so the next push replaces them. */
    deriveFiles: () =>
      scratch.database.write(async (sql) => {
        for (const { id: scopeId } of await sql.scope.findMany({ where: { substrate: 'kb' } })) {
          await sql.$executeRaw`UPDATE "Chunk" SET "ordinal" = ranked."ordinal" FROM (
            SELECT "seq", row_number() OVER (PARTITION BY "repoSlug", "sourcePath" ORDER BY "lineStart" NULLS FIRST, "seq") - 1 AS "ordinal"
            FROM "Chunk" WHERE "scopeId" = ${scopeId}) AS ranked
            WHERE "Chunk"."scopeId" = ${scopeId} AND "Chunk"."seq" = ranked."seq"`;
          const groups = await sql.chunk.groupBy({
            by: ['repoSlug', 'sourcePath'],
            where: { scopeId },
            _count: true,
            _sum: { byteCount: true },
          });
          const files = groups.map(({ _count, _sum, ...file }) => ({
            ...file,
            scopeId,
            digest: '',
            chunkCount: _count,
            byteCount: _sum.byteCount ?? 0,
            updatedAt: new Date(),
          }));
          await inSlices(files, (data) => sql.file.createMany({ data }));
        }
      }),
  };
}
