import type { Outputs } from '@/components/console/api';
import type { TokenScope, Visibility } from '@/server/core/access';
import { DAY_MS } from '@/server/core/time';

export type Token = Outputs['tokens']['list']['items'][number];
export type IssuedToken = Outputs['tokens']['create'];

export type TokenState = 'active' | 'expiring' | 'expired' | 'revoked';

const EXPIRES_SOON_MS = 3 * DAY_MS;

export function stateOf({ revokedAt, expiresAt }: Token): TokenState {
  if (revokedAt) return 'revoked';
  const left = expiresAt ? Date.parse(expiresAt) - Date.now() : Number.POSITIVE_INFINITY;
  if (left <= 0) return 'expired';
  return left < EXPIRES_SOON_MS ? 'expiring' : 'active';
}

/** An agent may hold several tokens, so the prefix is part of the name. */
export const nameOf = ({ identity, prefix }: Token) => `${identity.name} (${prefix}…)`;

/** Days, or never. */
export type Lifetime = '7' | '30' | '90' | '365' | 'never';

export const DEFAULT_LIFETIME: Lifetime = '365';

export const expiryAfter = (lifetime: Lifetime) =>
  lifetime === 'never' ? null : new Date(Date.now() + Number(lifetime) * DAY_MS).toISOString();

/** A token's terms as a form holds them. */
export interface TermsDraft {
  scopes: TokenScope[];
  /** One to a line, since a repo's name may hold commas and spaces. */
  repos: string;
  visibility: Visibility;
  lifetime: Lifetime;
}

export const PUSH_SCOPES: TokenScope[] = ['kb:read', 'kb:write'];

export const DEFAULT_TERMS: TermsDraft = {
  scopes: ['kb:read'],
  repos: '',
  visibility: 'team',
  lifetime: DEFAULT_LIFETIME,
};

export function termsOf({ scopes, repos, visibility, lifetime }: TermsDraft) {
  const named = repos.split('\n').flatMap((line) => line.trim() || []);
  return { scopes, repos: named.length > 0 ? named : null, visibility, expiresAt: expiryAfter(lifetime) };
}
