import { useQuery } from '@tanstack/react-query';
import { api, type Outputs } from '@/components/console/api';
import type { SpoofMode } from '@/server/core/access';

export type Tenant = Outputs['tenants']['list']['items'][number];

export const TENANT_LABELS = { sample: 'Sample', check: 'Isolation check' };

export const SPOOF_MODE_LABELS: Record<SpoofMode, string> = { overwrite: 'Overwrite', reject: 'Reject' };

/** What applies to a tenant that sets nothing of its own. Undefined while loading. */
export const useDeploymentDefaults = () => useQuery(api.deployment.overview.queryOptions()).data?.defaults;
