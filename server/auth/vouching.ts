import { z } from 'zod';
import { Refusal } from '@/server/core/errors';
import type { RequestOrigin } from '@/server/core/grant';
import { rolesOfGroups } from '@/server/core/group-roles';
import { randomId } from '@/server/core/ids';
import { displayName, plainText } from '@/server/core/names';
import type { Settings } from '@/server/core/settings';
import { MINUTE_MS } from '@/server/core/time';
import type { Store } from '@/server/store/store';
import { provenGrant } from './grants';
import { actorOf } from './principal';

/** What an identity provider or a proxy says of a person. Only issuer and subject identify the account. */
export interface Vouching {
  issuer: string;
  subject: string;
  name: string;
  /** Undefined when the issuer did not say, which leaves the roles as they are. */
  groups: string[] | undefined;
  at: Date;
}

/** The same roles are noted again after this, so that an unused token from in between counts as older. */
const VOUCHING_NOTED_MS = MINUTE_MS;

const groupList = z.union([z.array(z.string()), z.string().transform((group) => [group])]);

export function vouchingOf(
  { issuer, groupsClaim }: NonNullable<Settings['oidc']>,
  claims: Record<string, unknown>,
): Vouching {
  const subject = plainText(255).safeParse(claims.sub).data;
  if (!subject) throw new Refusal('UNAUTHORIZED', "The identity provider's token names no subject.");
  const names = [claims.preferred_username, claims.name, subject].map(
    (name) => displayName.safeParse(name).data,
  );
  return {
    issuer,
    subject,
    name: names.find(Boolean) ?? 'Unnamed',
    groups: groupList.safeParse(claims[groupsClaim]).data,
    at: new Date(typeof claims.iat === 'number' ? claims.iat * 1000 : Date.now()),
  };
}

async function rolesIn(store: Store, { groupRoles }: Settings, groups: string[]) {
  const { deploymentRole, tenants } = rolesOfGroups(groupRoles, groups);
  const found = await Promise.all(tenants.map(([tenantId]) => store.credentials.tenant(tenantId)));
  return { deploymentRole, tenants: tenants.filter((_, at) => found[at]) };
}

/** The person whom the issuer vouches for. It seldom writes unless the person or the roles are new. */
export async function admit(
  store: Store,
  settings: Settings,
  { issuer, subject, name, groups, at }: Vouching,
  request: RequestOrigin,
) {
  const known = await store.credentials.personBySubject(issuer, subject);
  if (known?.disabledAt) throw new Refusal('UNAUTHORIZED', 'This account has been disabled.');
  // An older token, still unexpired, must not bring back a group that a newer one no longer has.
  const isStale = known?.vouchedAt && at < known.vouchedAt;
  const said = groups && !isStale ? { roles: await rolesIn(store, settings, groups), at } : undefined;
  const isNews =
    said &&
    (JSON.stringify(said.roles) !== known?.vouchedRoles || +at - Number(known.vouchedAt) > VOUCHING_NOTED_MS);
  if (known && !isNews) return known;
  const actor = known
    ? actorOf(known)
    : { id: randomId('person'), kind: 'person' as const, name, email: null };
  return store.vouch(provenGrant(actor, issuer, { request, event: 'user.vouch' }), { issuer, subject }, said);
}
