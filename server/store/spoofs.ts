import type { TenantGrant } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import type { FalseClaim } from '@/server/core/stamp';
import { startOfHour } from '@/server/core/time';
import type { Database } from './database';
import type { SpoofOutcome } from './generated/client';

export type Spoof = FalseClaim & { outcome: SpoofOutcome; count: number };

/** Past this many different claims in an hour, a credential's further ones share a row for each field. */
export const SPOOF_ROWS_PER_HOUR = 20;
export const MANY_VALUES = '(many values)';

/** Repeats are counted into one row, so that a flood neither fills the disk nor buries other events. */
export function recordSpoofs({ write }: Database, grant: TenantGrant, spoofs: Spoof[]) {
  const now = new Date();
  const hour = startOfHour(now);
  const credentialId = grant.credential.id;
  const idOf = ({ field, claimed, outcome }: Spoof) =>
    `spoof_${sha256(JSON.stringify([grant.tenantId, credentialId, hour, field, claimed, outcome])).slice(0, 24)}`;
  const latest = { lastAt: now, address: grant.request.address, requestId: grant.request.id };

  return write(async (sql) => {
    const rows = await sql.spoofEvent.findMany({
      where: { credentialId, firstAt: { gte: hour } },
      select: { id: true },
    });
    const known = new Set(rows.map(({ id }) => id));
    for (const sent of spoofs) {
      const hasRoom = known.has(idOf(sent)) || known.size < SPOOF_ROWS_PER_HOUR;
      const spoof = hasRoom ? sent : { ...sent, claimed: MANY_VALUES };
      const id = idOf(spoof);
      known.add(id);
      const identityName = grant.actor.email ?? grant.actor.name;
      await sql.spoofEvent.upsert({
        where: { id },
        create: {
          id,
          tenantId: grant.tenantId,
          credentialId,
          identityName,
          firstAt: now,
          reviewed: false,
          ...spoof,
          ...latest,
        },
        // A repeat after a review needs another look.
        update: { count: { increment: spoof.count }, reviewed: false, ...latest },
        select: { id: true },
      });
    }
  }, grant.tenantId);
}
