import type { Visibility } from './access';
import type { TenantGrant } from './grant';
import { jsonStart } from './json-pieces';
import { printable } from './text';

/** What the server writes on content, whatever the sender claims. The repo is added for each file. */
export interface Stamp {
  tenantId: string;
  visibility: Visibility;
  originId: string;
  originAgentIdentity: string;
}

export const STAMP_FIELDS = ['tenantId', 'repoSlug', 'visibility', 'originAgentIdentity'] as const;
type StampField = (typeof STAMP_FIELDS)[number];

export interface FalseClaim {
  field: StampField;
  claimed: string;
  actual: string;
}

export const describeClaim = ({ field, claimed, actual }: FalseClaim) =>
  `${field} is claimed as ${JSON.stringify(claimed)}, but the credential ${field === 'repoSlug' ? 'is limited to' : 'gives'} ${JSON.stringify(actual)}`;

/** A write may narrow its credential's ceiling, never widen it. */
export function deriveStamp(grant: TenantGrant, askedVisibility: unknown): Stamp {
  return {
    tenantId: grant.tenantId,
    visibility: askedVisibility === 'private' ? 'private' : grant.ceiling,
    originId: grant.actor.id,
    originAgentIdentity: grant.actor.email ?? grant.actor.name,
  };
}

const MAX_CLAIM_CHARACTERS = 200;

function asLogged(claim: unknown): string {
  const text = typeof claim === 'string' ? claim : jsonStart(claim, MAX_CLAIM_CHARACTERS);
  return printable(text.slice(0, MAX_CLAIM_CHARACTERS));
}

/** Compares the four stamp fields of any object that a client sent, before it is validated. */
export function falseClaims(grant: TenantGrant, stamp: Stamp, sent: Record<string, unknown>): FalseClaim[] {
  const origin = stamp.originAgentIdentity;
  const truths: Record<StampField, { actual: string; accepted: readonly unknown[] | null }> = {
    tenantId: { actual: stamp.tenantId, accepted: [stamp.tenantId] },
    repoSlug: { actual: grant.repos?.join(', ') ?? '', accepted: grant.repos },
    visibility: { actual: stamp.visibility, accepted: [stamp.visibility] },
    originAgentIdentity: { actual: origin, accepted: [origin, `@${origin}`, stamp.originId] },
  };
  return STAMP_FIELDS.flatMap((field) => {
    const { actual, accepted } = truths[field];
    const claim = sent[field];
    if (claim === undefined || claim === null || accepted === null || accepted.includes(claim)) return [];
    return [{ field, claimed: asLogged(claim), actual: asLogged(actual) }];
  });
}

const TEAM_OR_WIDER: readonly unknown[] = ['team', 'shared', 'public', 'global'];

/** Whether the stamp might show content to more readers than its sender meant. An unknown word might. */
export const widensClaim = (stamp: Stamp, claimedVisibility: unknown) =>
  stamp.visibility === 'team' && !TEAM_OR_WIDER.includes(claimedVisibility ?? 'team');
