import type { Option } from '@/components/ui/controls';
import type { DeploymentRole } from '@/server/core/access';

export const DEPLOYMENT_ROLE_OPTIONS: readonly Option<DeploymentRole>[] = [
  { value: 'auditor', label: 'Auditor', hint: 'Reads counts and logs. Changes nothing and sees no content.' },
  {
    value: 'operator',
    label: 'Operator',
    hint: 'Manages tenants, people and tokens. Sees content only by joining a tenant.',
  },
];
