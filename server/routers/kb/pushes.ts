import { z } from 'zod';
import { VISIBILITIES } from '@/server/core/access';
import { LIMITS } from '@/server/core/limits';
import { repoSlug } from '@/server/core/names';
import { pushReport } from '@/server/core/push-report';
import { inOwnTenant, inTenant, router } from '@/server/routers/operation';
import { byId, instant, paged, pageOf } from '@/server/routers/schemas';

const pushOutput = pushReport.omit({ backlog: true }).extend({
  id: z.string(),
  repoSlug: z.string(),
  visibility: z.enum(VISIBILITIES),
  actorName: z.string(),
  headRevision: z.string().nullable(),
  status: z.enum(['running', 'completed', 'completed_with_errors', 'failed']),
  pending: z.int().describe('Chunks still waiting for their vectors.'),
  startedAt: instant,
  updatedAt: instant,
  completedAt: instant.nullable(),
});

export const pushes = router({
  list: inOwnTenant({ permission: 'kb:progress', route: 'GET /pushes', summary: 'List pushes, newest first' })
    .input(z.object(paged(100, 25)))
    .output(pageOf(pushOutput.omit({ errors: true, warnings: true })))
    .query(({ ctx, input }) => ctx.services.store.pushes(ctx.grant).list(input)),

  get: inOwnTenant({ permission: 'kb:progress', route: 'GET /pushes/{id}', summary: "Read a push's report" })
    .input(byId)
    .output(pushOutput)
    .query(({ ctx, input }) => ctx.services.store.pushes(ctx.grant).get(input.id)),
});

const indexCheckOutput = z.object({
  records: z.int().describe('Records read from Chroma.'),
  falseStamps: z.int().describe('Records whose stamp the database does not confirm.'),
  missing: z.int().describe('Chunks that Chroma should hold and does not.'),
  examples: z.array(z.string()).describe('Index ids of the first faults.'),
});

export const indexing = router({
  status: inOwnTenant({
    permission: 'kb:progress',
    route: 'GET /indexing',
    summary: 'Show what waits for vectors, and why',
  })
    .input(z.object({ repo: repoSlug.optional() }))
    .output(
      z.object({
        pending: z.int(),
        failed: z.int().describe('Pending chunks that have failed at least once. They are retried.'),
        stoppedBecause: z.string().nullable(),
        failures: z.array(z.object({ repoSlug: z.string(), sourcePath: z.string(), error: z.string() })),
      }),
    )
    .query(({ ctx, input }) => ctx.services.store.pushes(ctx.grant).indexing(input.repo)),

  check: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/index',
    summary: "Compare a tenant's vector index with the database",
  })
    .output(indexCheckOutput)
    .query(({ ctx }) => ctx.services.indexer.check(ctx.grant)),

  rebuild: inTenant({
    permission: 'tenant:manage',
    route: 'POST /tenants/{tenant}/index/rebuild',
    summary: "Rebuild a tenant's indexes from the database, without embedding again",
    event: 'index.rebuild',
  })
    .output(z.object({ queued: z.int() }))
    .mutation(async ({ ctx: { services, grant } }) => {
      // Each leaves a dropped collection's files behind on a Chroma that all tenants share.
      if (grant.deploymentRole !== 'operator')
        await services.rebuilds.spend(grant.tenantId, LIMITS.indexRebuildsPerDay);
      return { queued: await services.indexer.rebuild(grant) };
    }),
});
