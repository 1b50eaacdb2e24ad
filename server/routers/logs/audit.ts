import { z } from 'zod';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { plainText } from '@/server/core/names';
import type { Context } from '@/server/routers/context';
import { asCsv, csvPage, csvPaging } from '@/server/routers/csv';
import { inDeployment, inTenant, router } from '@/server/routers/operation';
import { instant, isoTime, paged, pageOf } from '@/server/routers/schemas';

const filter = z.object({
  action: plainText(100).optional(),
  actor: plainText(300).optional().describe("An actor's name, exactly."),
  since: isoTime.optional(),
  until: isoTime.optional(),
});
const filterAll = filter.extend({
  chain: plainText(100).optional().describe("A tenant's slug, or _deployment."),
});

const rowOutput = z.object({
  chain: z.string(),
  seq: z.int(),
  at: instant,
  action: z.string(),
  actorId: z.string(),
  actorName: z.string(),
  credentialId: z.string(),
  address: z.string(),
  requestId: z.string(),
  target: z.string(),
  before: z.string().nullable().describe('JSON, as it was hashed.'),
  after: z.string().nullable().describe('JSON, as it was hashed.'),
  hash: z.string(),
});

const head = z.object({ chain: plainText(100), seq: z.int().min(1), hash: plainText(64) });
const headsOutput = z.object({ heads: z.array(head) });
const verifyInput = z.object({
  heads: z.array(head).default([]).describe('Heads that were exported earlier.'),
});
const verifyOutput = z.object({
  ok: z.boolean(),
  chains: z.int(),
  rows: z.int(),
  faults: z
    .array(
      z.object({ chain: z.string(), seq: z.int(), problem: z.enum(['altered', 'missing', 'rewritten']) }),
    )
    .describe('The first fault of each chain.'),
});

type Call<Input> = { ctx: Context & { grant: DeploymentGrant | TenantGrant }; input: Input };
type ListCall = Call<z.infer<typeof filterAll> & { cursor?: string | undefined; limit: number }>;

const list = ({ ctx, input }: ListCall) => ctx.services.store.audit(ctx.grant).list(input, input);
const exportCsv = async (call: ListCall) =>
  asCsv(await list(call), rowOutput.keyof().options, call.input.cursor);
const heads = async ({ ctx }: Call<unknown>) => ({
  heads: await ctx.services.store.audit(ctx.grant).heads(),
});

async function verify({ ctx, input }: Call<z.infer<typeof verifyInput>>) {
  const result = await ctx.services.store.audit(ctx.grant).verify(input.heads);
  return { ...result, ok: result.faults.length === 0 };
}

export const audit = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /audit',
    summary: 'List the rows of every audit chain',
  })
    .input(filterAll.extend(paged()))
    .output(pageOf(rowOutput))
    .query(list),

  export: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /audit/export',
    summary: 'Export every audit chain as CSV',
  })
    .input(filterAll.extend(csvPaging))
    .output(csvPage)
    .query(exportCsv),

  heads: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /audit/heads',
    summary: 'Export the head of every audit chain',
  })
    .output(headsOutput)
    .query(heads),

  verify: inDeployment({
    permission: 'deployment:inspect',
    route: 'POST /audit/verify',
    summary: 'Verify every audit chain',
  })
    .input(verifyInput)
    .output(verifyOutput)
    .query(verify),
});

const permission = 'tenant:inspect';

export const tenantAudit = router({
  list: inTenant({ permission, route: 'GET /tenants/{tenant}/audit', summary: "List a tenant's audit rows" })
    .input(filter.extend(paged()))
    .output(pageOf(rowOutput))
    .query(list),

  export: inTenant({
    permission,
    route: 'GET /tenants/{tenant}/audit/export',
    summary: "Export a tenant's audit chain as CSV",
  })
    .input(filter.extend(csvPaging))
    .output(csvPage)
    .query(exportCsv),

  heads: inTenant({
    permission,
    route: 'GET /tenants/{tenant}/audit/heads',
    summary: "Export the head of a tenant's audit chain",
  })
    .output(headsOutput)
    .query(heads),

  verify: inTenant({
    permission,
    route: 'POST /tenants/{tenant}/audit/verify',
    summary: "Verify a tenant's audit chain",
  })
    .input(verifyInput)
    .output(verifyOutput)
    .query(verify),
});
