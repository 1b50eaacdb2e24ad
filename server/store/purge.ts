import type { Sql } from './database';

/** Deletes all of a tenant's rows but its audit chain, and its own row, which keeps the slug taken. */
export async function purgeTenant(sql: Sql, tenantId: string) {
  const ofTenant = { where: { tenantId } };
  const scopes = await sql.scope.findMany({ ...ofTenant, select: { id: true } });
  for (const { id: scopeId } of scopes) {
    const ofScope = { where: { scopeId } };
    await sql.chunk.deleteMany(ofScope);
    await sql.vector.deleteMany(ofScope);
    await sql.removal.deleteMany(ofScope);
    await sql.file.deleteMany(ofScope);
    await sql.repo.deleteMany(ofScope);
    await sql.push.deleteMany(ofScope);
  }
  await sql.scope.deleteMany(ofTenant);
  await sql.spoofEvent.deleteMany(ofTenant);
  await sql.activity.deleteMany(ofTenant);
  await sql.link.deleteMany(ofTenant);
  await sql.token.deleteMany(ofTenant);
  await sql.membership.deleteMany(ofTenant);
  await sql.identity.deleteMany(ofTenant);
  await sql.tenant.update({ where: { id: tenantId }, data: { status: 'deleted', name: tenantId } });
}
