import { z } from 'zod';
import { SHIPPED_PARSERS, submissionSchema } from '@/server/core/parser-package';
import { inTenant, router } from '@/server/routers/operation';
import { byId, paged, pageOf } from '@/server/routers/schemas';
import { registryOutput, versionOutput } from './schemas';

export const tenantParsers = router({
  list: inTenant({
    permission: 'tenant:view',
    route: 'GET /tenants/{tenant}/parsers',
    summary: "List the tenant's parsers, and those that every tenant has",
  })
    .input(z.object(paged()))
    .output(registryOutput)
    .query(async ({ ctx, input }) => ({
      ...(await ctx.services.store.tenantParsers(ctx.grant).list(input)),
      shipped: SHIPPED_PARSERS,
    })),

  submit: inTenant({
    permission: 'kb:write',
    route: 'POST /tenants/{tenant}/parsers',
    summary: 'Submit a parser for review, or one that a trusted key has signed',
    event: 'parser.submit',
  })
    .input(submissionSchema)
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.tenantParsers(ctx.grant).submit(input)),

  withdraw: inTenant({
    permission: 'tenant:manage',
    route: 'POST /tenants/{tenant}/parsers/{id}/withdraw',
    summary: 'Take back a submission, or stop using a parser',
    event: 'parser.withdraw',
  })
    .input(byId)
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.tenantParsers(ctx.grant).withdraw(input.id)),

  files: inTenant({
    permission: 'kb:read',
    route: 'GET /tenants/{tenant}/parsers/{id}/files',
    summary: 'List the files that a parser produced',
  })
    .input(byId.extend(paged()))
    .output(
      pageOf(
        z.object({ scope: z.string(), repoSlug: z.string(), sourcePath: z.string(), chunkCount: z.int() }),
      ),
    )
    .query(({ ctx, input }) => ctx.services.store.tenantParsers(ctx.grant).files(input.id, input)),
});
