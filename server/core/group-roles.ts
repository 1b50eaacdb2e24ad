import { z } from 'zod';
import {
  DEPLOYMENT_ROLES,
  type DeploymentRole,
  SHARED_TENANT,
  TENANT_ROLES,
  type TenantRole,
} from './access';

const RULE = new RegExp(
  `^(.+)=(?:(${DEPLOYMENT_ROLES.join('|')})|([a-z0-9-]+):(${TENANT_ROLES.join('|')}))$`,
);

/** `group=role` rules, separated by semicolons or lines, because group names may hold commas. */
export const groupRoles = z.string().transform((text, context) =>
  text
    .split(/[;\n]/)
    .map((rule) => rule.trim())
    .filter(Boolean)
    .map((rule) => {
      const [, group = '', deploymentRole, tenantId, role] = RULE.exec(rule) ?? [];
      if (!group || tenantId === SHARED_TENANT)
        context.addIssue(`"${rule}" must look like ops=operator or devs=acme:writer`);
      return { group, deploymentRole, tenantId, role };
    }),
);

export interface Roles {
  deploymentRole: DeploymentRole | null;
  tenants: [tenantId: string, role: TenantRole][];
}

/** Of several roles in one place, the strongest counts. */
export function rolesOfGroups(rules: z.infer<typeof groupRoles>, groups: readonly string[]): Roles {
  const held = rules.filter(({ group }) => groups.includes(group));
  const tenantIds = [...new Set(held.flatMap(({ tenantId }) => tenantId ?? []))].sort();
  return {
    deploymentRole:
      DEPLOYMENT_ROLES.find((role) => held.some((rule) => rule.deploymentRole === role)) ?? null,
    tenants: tenantIds.flatMap((id) => {
      const role = TENANT_ROLES.find((role) =>
        held.some((rule) => rule.tenantId === id && rule.role === role),
      );
      return role ? [[id, role]] : [];
    }),
  };
}
