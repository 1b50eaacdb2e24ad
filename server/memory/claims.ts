import { Refusal } from '@/server/core/errors';
import type { TenantGrant } from '@/server/core/grant';
import { describeClaim, falseClaims, type Stamp } from '@/server/core/stamp';
import type { Store } from '@/server/store/store';

export interface Claims {
  tenantId?: unknown;
  originAgentIdentity?: unknown;
}

/** Records each false claim. Returns warnings for those that the stamp overwrites, or refuses the write. */
export async function judgeMemoryClaims(
  store: Store,
  grant: TenantGrant,
  stamp: Stamp,
  sent: Claims & { visibility: unknown },
) {
  const { tenantId, originAgentIdentity, visibility } = sent;
  const claims = falseClaims(grant, stamp, { tenantId, originAgentIdentity, visibility });
  if (claims.length === 0) return [];
  const refused = claims.find(({ field }) => field === 'tenantId' || grant.spoofMode === 'reject');
  await store.recordSpoofs(
    grant,
    claims.map((claim) => ({ ...claim, count: 1, outcome: refused ? 'rejected' : 'overwritten' })),
  );
  store.activity.count(grant, { spoofs: claims.length });
  if (refused) throw new Refusal('FORBIDDEN', `Nothing was saved: ${describeClaim(refused)}.`);
  return claims.map(
    (claim) => `${describeClaim(claim)}. The credential's value was used, and the claim was recorded.`,
  );
}
