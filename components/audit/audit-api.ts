import { api, client, type Inputs } from '@/components/console/api';
import type { ChainHead } from '@/server/core/audit-heads';

type Filter = Inputs['audit']['list'];

/** The calls for one tenant's chain or, without a tenant, for every chain. */
export const auditApi = (tenant: string | undefined) => ({
  list: (filter: Filter) =>
    tenant ? api.tenantAudit.list.queryOptions({ ...filter, tenant }) : api.audit.list.queryOptions(filter),
  csvPage: (filter: Filter) =>
    tenant ? client.tenantAudit.export.query({ ...filter, tenant }) : client.audit.export.query(filter),
  heads: () => (tenant ? client.tenantAudit.heads.query({ tenant }) : client.audit.heads.query()),
  verify: (heads: ChainHead[]) =>
    tenant ? client.tenantAudit.verify.query({ tenant, heads }) : client.audit.verify.query({ heads }),
});
