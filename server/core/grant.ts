import type { DeploymentRole, SpoofMode, Substrate, TenantPermission, Visibility } from './access';

declare const issuedByAuth: unique symbol;
declare const issuedByStore: unique symbol;

/** `proof` is a password or a one-time link, shown just now. */
export const CREDENTIAL_KINDS = ['token', 'session', 'oidc', 'proxy', 'proof', 'system'] as const;

/** Whether a person is at a browser, as opposed to a program that acts for one. */
export const isInPerson = ({ kind }: Grant['credential']) => kind === 'session' || kind === 'proxy';

export interface Actor {
  readonly id: string;
  readonly kind: 'person' | 'agent' | 'system';
  readonly name: string;
  readonly email: string | null;
}

export interface RequestOrigin {
  readonly id: string;
  readonly address: string;
}

/** Who is acting, on what proof, and under which audit event. Only `auth/` makes one. */
export interface Grant {
  readonly [issuedByAuth]: true;
  readonly actor: Actor;
  readonly credential: {
    readonly kind: (typeof CREDENTIAL_KINDS)[number];
    readonly id: string;
    readonly expiresAt: Date | null;
  };
  /** The role that this credential carries: an operator's tenant token carries none. */
  readonly deploymentRole: DeploymentRole | null;
  readonly request: RequestOrigin;
  /** The audit event of the operation. A Grant without one cannot change anything. */
  readonly event: string | null;
}

/** The key to what spans tenants: the registry and the logs, never content. */
export interface DeploymentGrant extends Grant {
  readonly tenantId: null;
}

/** The key to one tenant's data. */
export interface TenantGrant extends Grant {
  readonly tenantId: string;
  readonly permissions: ReadonlySet<TenantPermission>;
  /** The tenant's repos that it may read and write; null for all. */
  readonly repos: readonly string[] | null;
  /** The widest visibility that it may write. */
  readonly ceiling: Visibility;
  readonly spoofMode: SpoofMode;
}

export type Unsigned<Issued extends Grant> = Omit<Issued, typeof issuedByAuth>;

export interface ScopeKey {
  readonly id: string;
  readonly tenantId: string;
  readonly substrate: Substrate;
  /** Empty for the team. */
  readonly ownerId: string;
}

/** A scope that the store handed out under a Grant. The indexes take nothing else. */
export interface GrantedScope extends ScopeKey {
  readonly [issuedByStore]: true;
  readonly visibility: Visibility;
  readonly version: number;
  readonly epoch: number;
  readonly collectionId: string | null;
  readonly indexError: string | null;
  /** The repos that the Grant reaches in this scope; null for all. */
  readonly repos: readonly string[] | null;
}
