import type { DeploymentGrant } from '@/server/core/grant';
import type { Roles } from '@/server/core/group-roles';
import { type AuditEntry, change } from './change';
import type { Database, Sql } from './database';
import type { Identity } from './generated/client';
import { setMembership } from './members';

const NO_ROLES: Roles = { deploymentRole: null, tenants: [] };

/** Applies only what the issuer changed, so a role that an admin gave or took by hand stays as they left it. */
async function applyChanges(sql: Sql, person: Identity, now: Roles) {
  const before: Roles = person.vouchedRoles ? JSON.parse(person.vouchedRoles) : NO_ROLES;
  const [was, is] = [new Map(before.tenants), new Map(now.tenants)];
  const audit: AuditEntry[] = [];
  for (const tenantId of new Set([...was.keys(), ...is.keys()])) {
    if (was.get(tenantId) !== is.get(tenantId))
      audit.push(...(await setMembership(sql, tenantId, person.id, is.get(tenantId) ?? null)));
  }
  const { deploymentRole } = now;
  if (deploymentRole !== before.deploymentRole && deploymentRole !== person.deploymentRole) {
    await sql.identity.update({ where: { id: person.id }, data: { deploymentRole } });
    if (person.deploymentRole === 'operator')
      await sql.link.deleteMany({ where: { createdById: person.id } });
    if (deploymentRole === 'operator') await sql.link.deleteMany({ where: { purpose: 'setup' } });
    audit.push({
      target: person.name,
      before: { deploymentRole: person.deploymentRole },
      after: { deploymentRole },
    });
  }
  return audit;
}

/** Makes the Grant's actor a person if the issuer's subject is new, and brings its roles up to date. */
export const vouch = (
  database: Database,
  grant: DeploymentGrant,
  key: { issuer: string; subject: string },
  said?: { roles: Roles; at: Date },
) =>
  change(database, grant, async (sql) => {
    const where = { issuer_subject: key };
    const { id, name } = grant.actor;
    const known = await sql.identity.findUnique({ where });
    const person =
      known ??
      (await sql.identity.create({ data: { id, kind: 'person', name, ...key, createdAt: new Date() } }));
    const audit: AuditEntry[] = known ? [] : [{ target: name, after: key }];
    if (said && !(person.vouchedAt && said.at < person.vouchedAt)) {
      audit.push(...(await applyChanges(sql, person, said.roles)));
      await sql.identity.update({
        where,
        data: { vouchedRoles: JSON.stringify(said.roles), vouchedAt: said.at },
      });
    }
    return { value: await sql.identity.findUniqueOrThrow({ where }), audit };
  });
