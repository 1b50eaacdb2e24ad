import type { Sql } from './database';
import { draftOf } from './journal-draft';
import type { AnyModel } from './tables';

/** Where a tenant's rows are, children first. */
async function placesOf(sql: Sql, tenantId: string) {
  const scopes = await sql.scope.findMany({ where: { tenantId }, select: { id: true } });
  const inScopes = [
    sql.backlog,
    sql.chunk,
    sql.vector,
    sql.removal,
    sql.file,
    sql.repo,
    sql.memorySession,
    sql.push,
  ];
  const inTenant = [
    sql.scope,
    sql.spoofEvent,
    sql.activity,
    sql.alert,
    sql.delivery,
    sql.parserPause,
    sql.parser,
    sql.pull,
    sql.remote,
    sql.link,
    sql.token,
    sql.membership,
    sql.identity,
  ];
  return [
    ...scopes.flatMap(({ id }) => inScopes.map((model) => [model, { scopeId: id }])),
    ...inTenant.map((model) => [model, { tenantId }]),
    [sql.auditEvent, { chain: tenantId }],
    [sql.outbox, { stream: tenantId }],
    [sql.ledger, { stream: tenantId }],
  ] as [AnyModel, object][];
}

/** Deletes all of a tenant's rows but a stub of its own, which keeps the slug taken and its backups out. */
export async function purgeTenant(sql: Sql, tenantId: string) {
  draftOf(sql)?.erase(tenantId);
  for (const [model, where] of await placesOf(sql, tenantId)) await model.deleteMany({ where });
  await sql.tenant.updateMany({
    where: { id: tenantId },
    data: { status: 'deleted', name: tenantId, eraseAt: null },
  });
}

export async function rowsLeftOf(sql: Sql, tenantId: string) {
  let rows = 0;
  for (const [model, where] of await placesOf(sql, tenantId)) rows += await model.count({ where });
  return rows;
}
