import { isEqual } from 'es-toolkit';
import { badField, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { change } from './change';
import type { Database, Sql } from './database';
import type { Scratch } from './loader';
import { modelOf, tablePages } from './tables';

/** What an export brings that is unique in a whole deployment, and not only in its tenant. */
const UNIQUE = [
  ['identity', 'id'],
  ['token', 'id'],
  ['token', 'hash'],
  ['parser', 'id'],
  ['spoofEvent', 'id'],
] as const;

/** Asked before anything is written, since a clash would stop the import halfway. */
async function requireFreeIds(live: Sql, source: Sql, tenantId: string) {
  for (const [table, column] of UNIQUE) {
    for await (const rows of tablePages(source, table, { tenantId }, 'id')) {
      const where = { [column]: { in: rows.map((row) => row[column]) } };
      const taken = await modelOf(live, table).findMany({ where, select: { tenantId: true } });
      if (taken.some((row) => row.tenantId !== tenantId))
        throw new Refusal(
          'CONFLICT',
          `The import does not fit this deployment: the ${column} of one of its ${table} rows is taken. Nothing was changed.`,
        );
    }
  }
}

/**
 * Prepares a tenant that a scratch database holds from another deployment's export. Its people are matched by id,
 * or by issuer and subject, and never by address; the others get accounts without a password.
 */
export async function adoptTenant(
  database: Database,
  grant: DeploymentGrant,
  scratch: Scratch,
  tenantId: string,
  stoppedAt: Date | null,
) {
  const where = { id: tenantId };
  const [here, exported] = [
    await database.read.tenant.findUnique({ where }),
    await scratch.database.read.tenant.findUnique({ where }),
  ];
  const isHalfImported =
    stoppedAt && here?.status !== 'deleted' && isEqual(here?.createdAt, exported?.createdAt);
  if (here && !isHalfImported) {
    throw badField(
      'name',
      `The slug ${tenantId} is taken here. Chunk IDs include the slug, so a tenant cannot change it.`,
      'CONFLICT',
    );
  }
  // Going on would bring back the members and memories that have been removed since.
  const laterChanges = { chain: tenantId, at: { gt: stoppedAt ?? new Date() } };
  if (here && (await database.read.auditEvent.findFirst({ where: laterChanges })))
    throw badField(
      'name',
      `${tenantId} has been changed since its import failed, so that cannot be finished.`,
      'CONFLICT',
    );
  await requireFreeIds(database.read, scratch.database.read, tenantId);
  const people = await scratch.database.read.identity.findMany({ where: { tenantId: null, kind: 'person' } });
  const outcome = await change(database, grant, async (sql) => {
    const [twins, unlinked] = [[] as [string, string][], [] as string[]];
    for (const person of people) {
      const { id, issuer, subject, email } = person;
      const known = await sql.identity.findFirst({
        where: { kind: 'person', OR: [{ id }, ...(issuer ? [{ issuer, subject }] : [])] },
      });
      if (known) {
        if (known.id !== id) twins.push([id, known.id]);
        continue;
      }
      const isTaken = email !== null && (await sql.identity.count({ where: { email } })) > 0;
      if (isTaken) unlinked.push(email);
      const harmless = { passwordHash: null, deploymentRole: null, vouchedRoles: null, vouchedAt: null };
      await sql.identity.create({ data: { ...person, ...harmless, email: isTaken ? null : email } });
    }
    return { value: { twins, unlinked }, audit: [{ target: tenantId, after: { people: people.length } }] };
  });

  await scratch.database.write(async (sql) => {
    // A person's own tokens stay behind: only that person makes tokens that act as them.
    await sql.token.deleteMany({ where: { identity: { tenantId: null } } });
    // Their credentials are encrypted under the other deployment's secret.
    await sql.remote.deleteMany();
    await sql.file.updateMany({ data: { updatedAt: new Date() } });
    await sql.tenant.updateMany({ data: { eraseAt: null, label: null } });
    // Another deployment's approvals and trusted keys count for nothing here.
    await sql.parser.updateMany({
      where: { status: 'approved' },
      data: { status: 'pending', reason: null, decidedBy: null, decidedAt: null },
    });
    await sql.parser.updateMany({
      data: { origin: 'submitted', approvedAt: null, keyId: null, signature: null },
    });
    for (const [theirId, ourId] of outcome.twins) {
      await sql.parser.updateMany({ where: { submitterId: theirId }, data: { submitterId: ourId } });
      await sql.identity.create({ data: { id: ourId, kind: 'person', name: '', createdAt: new Date() } });
      await sql.membership.updateMany({ where: { identityId: theirId }, data: { identityId: ourId } });
      await sql.identity.updateMany({ where: { sponsorId: theirId }, data: { sponsorId: ourId } });
      await sql.scope.updateMany({ where: { ownerId: theirId }, data: { ownerId: ourId } });
    }
  });
  return outcome.unlinked;
}
