import { z } from 'zod';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { plainText, tenantSlug } from '@/server/core/names';
import { STAMP_FIELDS } from '@/server/core/stamp';
import type { Context } from '@/server/routers/context';
import { asCsv, csvPage, csvPaging } from '@/server/routers/csv';
import { inDeployment, inTenant, router } from '@/server/routers/operation';
import { byId, instant, isoTime, paged, pageOf } from '@/server/routers/schemas';

const outcome = z.enum(['overwritten', 'rejected']);

const filter = z.object({
  field: z.enum(STAMP_FIELDS).optional(),
  outcome: outcome.optional(),
  status: z.enum(['open', 'reviewed']).optional(),
  credentialId: plainText(100).optional(),
  since: isoTime.optional(),
  until: isoTime.optional(),
});
const filterAll = filter.extend({ tenantId: tenantSlug.optional() });

const eventOutput = z.object({
  id: z.string(),
  tenantId: z.string(),
  field: z.enum(STAMP_FIELDS),
  claimed: z.string(),
  actual: z.string(),
  outcome,
  count: z.int().describe('Repeats by this credential within the hour.'),
  credentialId: z.string(),
  identityName: z.string(),
  address: z.string(),
  requestId: z.string(),
  firstAt: instant,
  lastAt: instant,
  reviewed: z.boolean(),
  reviewedAt: instant.nullable(),
  reviewedBy: z.string().nullable(),
  note: z.string().nullable(),
});

const detailOutput = eventOutput.extend({
  token: z
    .object({
      id: z.string(),
      prefix: z.string(),
      revokedAt: instant.nullable(),
      expiresAt: instant.nullable(),
    })
    .nullable(),
});

type Call<Input> = { ctx: Context & { grant: DeploymentGrant | TenantGrant }; input: Input };
type ListCall = Call<z.infer<typeof filterAll> & { cursor?: string | undefined; limit: number }>;

const list = ({ ctx, input }: ListCall) => ctx.services.store.spoofs(ctx.grant).list(input, input);
const exportCsv = async (call: ListCall) =>
  asCsv(await list(call), eventOutput.keyof().options, call.input.cursor);
const get = ({ ctx, input }: Call<{ id: string }>) => ctx.services.store.spoofs(ctx.grant).get(input.id);

export const spoofs = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /spoofs',
    summary: "List every tenant's spoof events",
  })
    .input(filterAll.extend(paged()))
    .output(pageOf(eventOutput))
    .query(list),

  export: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /spoofs/export',
    summary: "Export every tenant's spoof events as CSV",
  })
    .input(filterAll.extend(csvPaging))
    .output(csvPage)
    .query(exportCsv),

  get: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /spoofs/{id}',
    summary: 'Show a spoof event and its token',
  })
    .input(byId)
    .output(detailOutput)
    .query(get),

  // For operators only: a tenant that reviewed its own events would take them off the operators' list.
  review: inDeployment({
    permission: 'deployment:manage',
    route: 'POST /spoofs/review',
    summary: 'Mark spoof events as reviewed',
    event: 'spoof.review',
  })
    .input(
      z.object({
        ids: z.array(plainText(100)).min(1).max(200),
        note: plainText(2000).nullish().describe('The tenant can read it.'),
      }),
    )
    .output(z.object({ reviewed: z.int() }))
    .mutation(({ ctx, input }) => ctx.services.store.spoofs(ctx.grant).review(input.ids, input.note ?? null)),
});

const permission = 'tenant:inspect';

export const tenantSpoofs = router({
  list: inTenant({
    permission,
    route: 'GET /tenants/{tenant}/spoofs',
    summary: "List a tenant's spoof events",
  })
    .input(filter.extend(paged()))
    .output(pageOf(eventOutput))
    .query(list),

  export: inTenant({
    permission,
    route: 'GET /tenants/{tenant}/spoofs/export',
    summary: "Export a tenant's spoof events as CSV",
  })
    .input(filter.extend(csvPaging))
    .output(csvPage)
    .query(exportCsv),

  get: inTenant({
    permission,
    route: 'GET /tenants/{tenant}/spoofs/{id}',
    summary: "Show one of a tenant's spoof events",
  })
    .input(byId)
    .output(detailOutput)
    .query(get),
});
