import {
  DEPLOYMENT_PERMISSIONS,
  type DeploymentPermission,
  OVERSIGHT_PERMISSIONS,
  ROLE_SCOPES,
  SCOPE_PERMISSIONS,
  type TenantPermission,
  type TenantRole,
} from '@/server/core/access';
import { badField, notFound, Refusal } from '@/server/core/errors';
import {
  type Actor,
  type DeploymentGrant,
  isInPerson,
  type RequestOrigin,
  type TenantGrant,
  type Unsigned,
} from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import type { Store } from '@/server/store/store';
import type { Principal } from './principal';
import { Throttle } from './throttle';

export interface Occasion {
  request: RequestOrigin;
  /** The audit event of the operation. */
  event: string | null;
}

// The only two places where a Grant comes to be.
const signTenant = (grant: Unsigned<TenantGrant>) => grant as TenantGrant;
const signDeployment = (grant: Unsigned<DeploymentGrant>) => grant as DeploymentGrant;

const SYSTEM = {
  actor: { id: 'system', kind: 'system', name: 'Bulkhead', email: null },
  credential: { kind: 'system', id: 'system', expiresAt: null },
  deploymentRole: null,
  request: { id: '', address: '' },
} as const;

/** For what the server does by itself at start, and for commands run on the host. */
export const systemGrant = (event: string) => signDeployment({ ...SYSTEM, tenantId: null, event });

/** For background work on one tenant's data. Without an event it can change only indexes. */
export const backgroundGrant = (tenantId: string, event: string | null = null) =>
  signTenant({
    ...SYSTEM,
    tenantId,
    event,
    permissions: new Set(),
    repos: null,
    ceiling: 'private',
    spoofMode: 'reject',
  });

/** For a person who has just proved a password or a one-time link, and has no session yet. */
export const provenGrant = (actor: Actor, proof: string, occasion: Occasion) =>
  signDeployment({
    actor,
    credential: { kind: 'proof', id: proof, expiresAt: null },
    deploymentRole: null,
    tenantId: null,
    ...occasion,
  });

/** What a caller may do as part of a tenant. A person's token never exceeds the person's present role. */
function insiderPermissions({ actor, token }: Principal, tenantId: string, role: TenantRole | undefined) {
  if (token && token.tenantId !== tenantId) return [];
  const allowed = role ? ROLE_SCOPES[role] : [];
  const scopes = !token
    ? allowed
    : token.scopes.filter((scope) => actor.kind === 'agent' || allowed.includes(scope));
  return scopes.flatMap((scope) => SCOPE_PERMISSIONS[scope]);
}

function explainLack({ token, deploymentRole }: Principal, permission: TenantPermission, isInsider: boolean) {
  const scope = permission.startsWith('tenant:')
    ? 'admin'
    : permission === 'kb:progress'
      ? 'kb:read'
      : permission;
  if (isInsider)
    return `This needs the ${scope} scope, which your ${token ? 'token' : 'role'} does not have.`;
  return scope === 'admin'
    ? 'An auditor cannot change anything.'
    : `An ${deploymentRole} sees no tenant's content. Use one of the tenant's tokens, or be a member of it.`;
}

/** Turns a checked caller into the Grant for one operation, or refuses. */
export function createGrants(store: Store, settings: Settings) {
  const { credentials } = store;
  const requests = new Throttle(store, 60, 'requests a minute');

  return {
    requestRate: async ({ id, requestsPerMinute }: { id: string; requestsPerMinute: number | null }) => ({
      used: await requests.spent(`tenant ${id}`),
      limit: requestsPerMinute ?? settings.requestsPerMinute,
    }),

    async forDeployment(principal: Principal, permission: DeploymentPermission, occasion: Occasion) {
      const { actor, credential, deploymentRole } = principal;
      if (permission === 'account' && !isInPerson(credential)) {
        throw new Refusal('FORBIDDEN', 'This needs a person who is signed in to the console.');
      }
      const held = ['self', 'account', ...(deploymentRole ? DEPLOYMENT_PERMISSIONS[deploymentRole] : [])];
      if (!held.includes(permission)) {
        throw new Refusal(
          'FORBIDDEN',
          `This needs the ${permission === 'deployment:inspect' ? 'operator or auditor' : 'operator'} role.`,
        );
      }
      await requests.spend(`identity ${actor.id}`, settings.requestsPerMinute);
      return signDeployment({ actor, credential, deploymentRole, tenantId: null, ...occasion });
    },

    /** A caller who belongs to exactly one tenant need not name it. */
    async forTenant(
      principal: Principal,
      permission: TenantPermission,
      named: string | undefined,
      occasion: Occasion,
    ) {
      const { actor, credential, deploymentRole, token } = principal;
      const memberships = actor.kind === 'person' ? await credentials.memberships(actor.id) : [];
      const tenantId =
        named ?? (token ? token.tenantId : memberships.length === 1 ? memberships[0]?.tenantId : null);
      if (!tenantId) {
        if (!token && memberships.length > 1)
          throw badField('tenant', 'tenant: you belong to several tenants, so name one');
        const hint = deploymentRole
          ? `An ${deploymentRole} sees no content: use a tenant's token.`
          : 'Ask for an invitation.';
        throw new Refusal('FORBIDDEN', `This credential belongs to no tenant. ${hint}`);
      }
      const asInsider = insiderPermissions(
        principal,
        tenantId,
        memberships.find((member) => member.tenantId === tenantId)?.role,
      );
      const asOverseer = deploymentRole ? OVERSIGHT_PERMISSIONS[deploymentRole] : [];
      // An outsider gets the same answer, and the same work, whether or not the tenant exists.
      const tenant = asInsider.length + asOverseer.length > 0 ? await credentials.tenant(tenantId) : null;
      if (!tenant) throw notFound('tenant');

      const isSuspended = tenant.status !== 'active';
      const permissions = new Set([...(isSuspended ? [] : asInsider), ...asOverseer]);
      if (!permissions.has(permission)) {
        const suspended = 'This tenant is suspended. Its content is kept; an operator can resume it.';
        throw new Refusal(
          'FORBIDDEN',
          isSuspended ? suspended : explainLack(principal, permission, asInsider.length > 0),
        );
      }
      // A tenant that has spent its rate must not lock out the operator who comes to look.
      if (asOverseer.includes(permission))
        await requests.spend(`identity ${actor.id}`, settings.requestsPerMinute);
      else await requests.spend(`tenant ${tenantId}`, tenant.requestsPerMinute ?? settings.requestsPerMinute);
      return signTenant({
        actor,
        credential,
        deploymentRole,
        tenantId,
        permissions,
        repos: token?.repos ?? null,
        ceiling: token?.visibility ?? 'team',
        spoofMode: tenant.spoofMode ?? settings.spoofMode,
        ...occasion,
      });
    },
  };
}
