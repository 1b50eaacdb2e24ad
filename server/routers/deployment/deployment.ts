import { z } from 'zod';
import { SPOOF_MODES } from '@/server/core/access';
import { SEVERITIES } from '@/server/core/alerts';
import type { Context } from '@/server/routers/context';
import { inDeployment, router } from '@/server/routers/operation';
import { instant } from '@/server/routers/schemas';
import { activityInput, activityOutput } from '@/server/routers/tenants/schemas';
import { checkIsolation } from '@/server/trials/isolation-check';
import { OwnApi } from '@/server/trials/own-api';
import { addSamples } from '@/server/trials/samples';
import { removeLabelled } from '@/server/trials/throw-away';

const asCaller = ({ services, credentialHeaders }: Context) =>
  new OwnApi(services.settings, credentialHeaders);

export const deployment = router({
  overview: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /overview',
    summary: 'Show counts, and what needs attention',
  })
    .output(
      z.object({
        tenants: z.object({ active: z.int(), suspended: z.int(), samples: z.int() }),
        content: z.object({ memories: z.int(), repos: z.int(), chunks: z.int(), bytes: z.int() }),
        indexing: z.object({
          pending: z.int(),
          stalled: z.array(z.object({ tenantId: z.string(), pending: z.int(), reason: z.string() })),
        }),
        openSpoofs: z.object({ count: z.int(), more: z.boolean().describe('Counting stopped at count.') }),
        openAlerts: z.record(z.enum(SEVERITIES), z.int()),
        parsersAwaitingReview: z.int(),
        lastBackupAt: instant.nullable(),
        defaults: z.object({
          eraseGraceMs: z.number(),
          spoofMode: z.enum(SPOOF_MODES),
          requestsPerMinute: z.int(),
          layout: z.string(),
        }),
      }),
    )
    .query(async ({ ctx: { services, grant } }) => ({
      ...(await services.store.registry(grant).summary()),
      indexing: await services.store.registry(grant).indexing(),
      openSpoofs: await services.store.spoofs(grant).openCount(),
      openAlerts: await services.store.alerts(grant).openCounts(),
      parsersAwaitingReview: await services.store.parsers(grant).pendingCount(),
      lastBackupAt: await services.backups.lastBackupAt(),
      defaults: services.settings,
    })),

  activity: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /activity',
    summary: 'Count all pushes, searches and spoofs by the hour',
  })
    .input(activityInput)
    .output(activityOutput)
    .query(async ({ ctx, input }) => ({
      items: await ctx.services.store.activity.hourly(ctx.grant, input.hours),
    })),

  // The three below change nothing themselves: they call the public API as the caller, which audits each step.
  checkIsolation: inDeployment({
    permission: 'deployment:manage',
    route: 'POST /isolation-check',
    summary: 'Prove isolation with throw-away tenants, and compare index stamps with the database',
  })
    .output(
      z.object({
        ok: z.boolean(),
        durationMs: z.int(),
        checks: z.array(
          z.object({ promise: z.string(), name: z.string(), ok: z.boolean(), detail: z.string() }),
        ),
      }),
    )
    .mutation(({ ctx }) => checkIsolation(asCaller(ctx))),

  addSamples: inDeployment({
    permission: 'deployment:manage',
    route: 'POST /samples',
    summary: 'Add two sample tenants with content and a spoof attempt',
  })
    .output(
      z.object({
        tenants: z.array(
          z.object({
            slug: z.string(),
            name: z.string(),
            token: z.string(),
            question: z.string(),
            chunks: z.int(),
          }),
        ),
      }),
    )
    .mutation(({ ctx }) => addSamples(asCaller(ctx), { join: ctx.grant.actor.kind === 'person' })),

  removeSamples: inDeployment({
    permission: 'deployment:manage',
    route: 'DELETE /samples',
    summary: 'Delete the sample tenants',
  })
    .output(z.object({ removed: z.array(z.string()) }))
    .mutation(async ({ ctx }) => ({ removed: await removeLabelled(asCaller(ctx), 'sample') })),
});
