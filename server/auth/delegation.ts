import { SHARED_TENANT } from '@/server/core/access';
import { badField, Refusal } from '@/server/core/errors';
import type { Grant, TenantGrant } from '@/server/core/grant';
import { DAY_MS, fromNow } from '@/server/core/time';
import type { TokenTerms } from '@/server/store/tokens';

const DEFAULT_TOKEN_DAYS = 365;

/** Left out, it is a year; null is never. A token cannot issue one that outlives it. */
export function expiryFor({ credential }: Grant, asked: Date | null | undefined): Date | null {
  if (asked && asked <= new Date()) throw badField('expiresAt', 'expiresAt: must be in the future');
  const wanted = asked === undefined ? fromNow(DEFAULT_TOKEN_DAYS * DAY_MS) : asked;
  return credential.expiresAt && (!wanted || wanted > credential.expiresAt) ? credential.expiresAt : wanted;
}

/** A token that is limited to some repos, or to private content, hands on no more than that. */
export function checkDelegation(
  grant: TenantGrant,
  { scopes, repos, visibility }: Omit<TokenTerms, 'expiresAt'>,
) {
  if (grant.tenantId === SHARED_TENANT && scopes.includes('admin')) {
    throw badField(
      'scopes',
      `scopes: only operators manage ${SHARED_TENANT}, so its tokens cannot have admin`,
    );
  }
  if (grant.repos && !repos?.every((repo) => grant.repos?.includes(repo))) {
    throw badField(
      'repos',
      `repos: your token is limited to ${grant.repos.join(', ')}, and so is any that it issues`,
      'FORBIDDEN',
    );
  }
  if (grant.ceiling === 'private' && visibility !== 'private') {
    throw badField(
      'visibility',
      'visibility: your token is private, and so is any that it issues',
      'FORBIDDEN',
    );
  }
}

/** A member reads every repo, so a limited token that could make members would not be limited. */
export function requireUnlimited({ repos, ceiling }: TenantGrant) {
  if (!repos && ceiling === 'team') return;
  throw new Refusal(
    'FORBIDDEN',
    'A token that is limited to some repos, or to private content, cannot give roles or move private content.',
  );
}
