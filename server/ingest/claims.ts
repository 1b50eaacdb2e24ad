import type { TenantGrant } from '@/server/core/grant';
import type { PushError, PushWarning } from '@/server/core/push-report';
import { describeClaim, type FalseClaim, falseClaims, type Stamp, widensClaim } from '@/server/core/stamp';
import { MANY_VALUES, SPOOF_ROWS_PER_HOUR, type Spoof } from '@/server/store/spoofs';
import { asArray, asObject, type Entry, type Envelope, partsOf } from './envelope';

export interface Verdict {
  spoofs: Spoof[];
  /** When set, nothing of the push may happen. */
  rejection: PushError | undefined;
  warnings: PushWarning[];
}

/** Counts equal claims together, and bounds how many different ones a single push can make us keep. */
function tally(claims: Iterable<FalseClaim & { refused: boolean }>) {
  const counted = new Map<string, FalseClaim & { refused: boolean; count: number }>();
  const keyOf = ({ field, claimed, refused }: FalseClaim & { refused: boolean }) =>
    `${field} ${refused} ${claimed}`;
  for (const sent of claims) {
    const hasRoom = counted.has(keyOf(sent)) || counted.size < SPOOF_ROWS_PER_HOUR;
    const claim = hasRoom ? sent : { ...sent, claimed: MANY_VALUES };
    counted.set(keyOf(claim), { ...claim, count: (counted.get(keyOf(claim))?.count ?? 0) + 1 });
  }
  return [...counted.values()];
}

/** Checks every claim in a push against the stamp, before anything is validated, hashed or written. */
export function judgeClaims(grant: TenantGrant, stamp: Stamp, envelope: Envelope, entries: Entry[]): Verdict {
  let rejection: PushError | undefined;

  function* allClaims() {
    // These decide which files are replaced or deleted, so correcting them would hit the wrong ones.
    for (const sent of [envelope, envelope.manifestSnapshot, ...asArray(envelope.deleted)].map(asObject)) {
      for (const claim of falseClaims(grant, stamp, sent)) {
        const uncorrectable =
          claim.field === 'visibility'
            ? widensClaim(stamp, sent.visibility)
            : claim.field !== 'originAgentIdentity';
        if (uncorrectable || grant.spoofMode === 'reject') reject(claim, claim.field === 'tenantId');
        yield { ...claim, refused: false };
      }
    }
    for (const entry of entries) {
      for (const sent of partsOf(entry)) {
        for (const claim of falseClaims(grant, stamp, sent)) {
          if (claim.field === 'repoSlug' || grant.spoofMode === 'reject') reject(claim, false, sent.repoSlug);
          yield { ...claim, refused: claim.field === 'visibility' && widensClaim(stamp, sent.visibility) };
        }
      }
    }
  }

  function reject(claim: FalseClaim, namesOtherTenant: boolean, repo = envelope.repoSlug) {
    const hint =
      claim.field === 'visibility' ? ' Visibility is "team" or "private", set once for the whole push.' : '';
    rejection ??= {
      code: namesOtherTenant ? 'KB_INGEST_TENANT_MISMATCH' : 'KB_TENANT_SPOOF_REJECTED',
      message: `Nothing was changed: ${describeClaim(claim)}.${hint}`,
      details: { ...claim, ...(typeof repo === 'string' && { repoSlug: repo.slice(0, 200) }) },
    };
  }

  const claims = tally(allClaims());
  const spoofs = claims.map(
    ({ refused, ...claim }): Spoof => ({
      ...claim,
      outcome: refused || rejection ? 'rejected' : 'overwritten',
    }),
  );
  const warnings = spoofs
    .filter(({ outcome }) => outcome === 'overwritten')
    .map(
      ({ outcome, ...claim }): PushWarning => ({
        code: 'KB_STAMP_OVERWRITTEN',
        message: `${describeClaim(claim)}. The credential's value was used, and the claim was recorded.`,
        details: claim,
      }),
    );
  return { spoofs, rejection, warnings };
}
