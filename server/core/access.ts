/** The reserved tenant that everyone reads. */
export const SHARED_TENANT = 'neo-shared';

export const VISIBILITIES = ['team', 'private'] as const;
export type Visibility = (typeof VISIBILITIES)[number];

/** The knowledge base is a cache; the Memory Core is the only copy. */
export const SUBSTRATES = ['kb', 'memory'] as const;
export type Substrate = (typeof SUBSTRATES)[number];

export const SPOOF_MODES = ['overwrite', 'reject'] as const;
export type SpoofMode = (typeof SPOOF_MODES)[number];

export const TENANT_ROLES = ['admin', 'writer', 'reader'] as const;
export type TenantRole = (typeof TENANT_ROLES)[number];

export const DEPLOYMENT_ROLES = ['operator', 'auditor'] as const;
export type DeploymentRole = (typeof DEPLOYMENT_ROLES)[number];

/** Marks a throw-away tenant: sample data, or one made for an isolation check. */
export const TENANT_LABELS = ['sample', 'check'] as const;
export type TenantLabel = (typeof TENANT_LABELS)[number];

export const TOKEN_SCOPES = ['kb:read', 'kb:write', 'memory:read', 'memory:write', 'admin'] as const;
export type TokenScope = (typeof TOKEN_SCOPES)[number];

export const TENANT_PERMISSIONS = [
  'tenant:view',
  'tenant:inspect',
  'tenant:manage',
  'kb:progress',
  'kb:read',
  'kb:write',
  'memory:read',
  'memory:write',
] as const;
export type TenantPermission = (typeof TENANT_PERMISSIONS)[number];

/** Any credential has `self`. Only a person at a browser has `account`. */
export type DeploymentPermission = 'self' | 'account' | 'deployment:inspect' | 'deployment:manage';

export const SCOPE_PERMISSIONS: Record<TokenScope, readonly TenantPermission[]> = {
  'kb:read': ['tenant:view', 'kb:progress', 'kb:read'],
  'kb:write': ['tenant:view', 'kb:progress', 'kb:write'],
  'memory:read': ['tenant:view', 'memory:read'],
  'memory:write': ['tenant:view', 'memory:write'],
  admin: ['tenant:view', 'tenant:inspect', 'tenant:manage'],
};

export const ROLE_SCOPES: Record<TenantRole, readonly TokenScope[]> = {
  admin: TOKEN_SCOPES,
  writer: ['kb:read', 'kb:write', 'memory:read', 'memory:write'],
  reader: ['kb:read', 'memory:read'],
};

/** What a deployment role may do inside any tenant: counts and logs, never content. */
export const OVERSIGHT_PERMISSIONS: Record<DeploymentRole, readonly TenantPermission[]> = {
  operator: SCOPE_PERMISSIONS.admin,
  auditor: ['tenant:view', 'tenant:inspect'],
};

export const DEPLOYMENT_PERMISSIONS: Record<DeploymentRole, readonly DeploymentPermission[]> = {
  operator: ['deployment:inspect', 'deployment:manage'],
  auditor: ['deployment:inspect'],
};

/** Leaves out the shared tenant, which every deployment has. */
export const countTenants = (ids: string[]) => ids.filter((id) => id !== SHARED_TENANT).length;
