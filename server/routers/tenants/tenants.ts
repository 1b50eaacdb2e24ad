import { z } from 'zod';
import { SPOOF_MODES, TENANT_LABELS, TENANT_PERMISSIONS } from '@/server/core/access';
import { ERASURE_EVENT } from '@/server/core/audit';
import { plainText, tenantSlug } from '@/server/core/names';
import { fromNow } from '@/server/core/time';
import { requireTyped } from '@/server/routers/confirm';
import { repoCounts } from '@/server/routers/kb/repos';
import { inDeployment, inTenant, router } from '@/server/routers/operation';
import { DONE, done, listOf, paged, pageOf } from '@/server/routers/schemas';
import { activityInput, activityOutput, tenantOutput, tenantSettings, tenantSummary } from './schemas';

const named = z.object({ tenant: tenantSlug });
const permission = 'deployment:manage';

export const tenants = router({
  list: inDeployment({ permission: 'deployment:inspect', route: 'GET /tenants', summary: 'List tenants' })
    .input(
      z.object({
        search: plainText(100).optional(),
        status: z.enum(['active', 'suspended']).optional(),
        label: z.enum(TENANT_LABELS).optional(),
        ...paged(),
      }),
    )
    .output(pageOf(tenantOutput))
    .query(({ ctx, input }) => ctx.services.store.registry(ctx.grant).list(input, input)),

  create: inDeployment({
    permission,
    route: 'POST /tenants',
    summary: 'Create a tenant',
    event: 'tenant.create',
  })
    .input(
      tenantSettings.extend({
        slug: tenantSlug,
        label: z
          .enum(TENANT_LABELS)
          .optional()
          .describe('Marks a throw-away tenant, which can be deleted at once.'),
      }),
    )
    .output(tenantOutput)
    .mutation(({ ctx, input: { slug, ...settings } }) =>
      ctx.services.store.registry(ctx.grant).create(slug, settings),
    ),

  update: inDeployment({
    permission,
    route: 'PATCH /tenants/{tenant}',
    summary: "Change a tenant's name, spoof mode or quotas",
    event: 'tenant.update',
  })
    .input(tenantSettings.partial().extend(named.shape))
    .output(tenantOutput)
    .mutation(({ ctx, input: { tenant, ...settings } }) =>
      ctx.services.store.registry(ctx.grant).update(tenant, settings),
    ),

  suspend: inDeployment({
    permission,
    route: 'POST /tenants/{tenant}/suspend',
    summary: "Refuse a tenant's members and tokens, and keep its content",
    event: 'tenant.suspend',
  })
    .input(named)
    .output(tenantOutput)
    .mutation(({ ctx, input }) =>
      ctx.services.store.registry(ctx.grant).update(input.tenant, { status: 'suspended' }),
    ),

  resume: inDeployment({
    permission,
    route: 'POST /tenants/{tenant}/resume',
    summary: 'End a suspension',
    event: 'tenant.resume',
  })
    .input(named)
    .output(tenantOutput)
    .mutation(({ ctx, input }) =>
      ctx.services.store.registry(ctx.grant).update(input.tenant, { status: 'active' }),
    ),

  remove: inDeployment({
    permission,
    route: 'DELETE /tenants/{tenant}',
    summary: 'Delete a throw-away tenant and all that it holds',
    event: ERASURE_EVENT,
  })
    .input(named.extend({ confirm: z.string().describe("The tenant's slug again.") }))
    .output(done)
    .mutation(async ({ ctx, input }) => {
      requireTyped(input.confirm, input.tenant);
      await ctx.services.backups.removeThrowAway(ctx.grant, input.tenant);
      return DONE;
    }),

  erase: inDeployment({
    permission,
    route: 'POST /tenants/{tenant}/erasure',
    summary: 'Suspend a tenant, and erase it everywhere after the grace period',
    event: 'tenant.schedule-erasure',
  })
    .input(named.extend({ confirm: z.string().describe("The tenant's slug again.") }))
    .output(tenantOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      requireTyped(input.confirm, input.tenant);
      const tenant = await services.store
        .registry(grant)
        .scheduleErasure(input.tenant, fromNow(services.settings.eraseGraceMs));
      services.upkeep.runSchedule();
      return tenant;
    }),

  cancelErasure: inDeployment({
    permission,
    route: 'DELETE /tenants/{tenant}/erasure',
    summary: 'Call off an erasure. The tenant stays suspended',
    event: 'tenant.cancel-erasure',
  })
    .input(named)
    .output(tenantOutput)
    .mutation(({ ctx, input }) => ctx.services.store.registry(ctx.grant).scheduleErasure(input.tenant, null)),

  get: inTenant({
    permission: 'tenant:view',
    route: 'GET /tenants/{tenant}',
    summary: 'Show a tenant, and what the caller may do in it',
  })
    .output(
      tenantSummary.extend({
        effectiveSpoofMode: z.enum(SPOOF_MODES),
        permissions: z.array(z.enum(TENANT_PERMISSIONS)),
      }),
    )
    .query(async ({ ctx: { services, grant } }) => ({
      ...(await services.store.profile(grant).get()),
      effectiveSpoofMode: grant.spoofMode,
      permissions: [...grant.permissions],
    })),

  usage: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/usage',
    summary: "Show a tenant's usage, quotas and team repos",
  })
    .output(
      tenantOutput.extend({
        requests: z.object({ used: z.int(), limit: z.int() }).describe('In the current minute.'),
        teamRepos: listOf(repoCounts).shape.items,
      }),
    )
    .query(async ({ ctx: { services, grant } }) => {
      const profile = services.store.profile(grant);
      const tenant = await profile.get();
      return {
        ...tenant,
        requests: await services.grants.requestRate(tenant),
        teamRepos: await profile.teamRepos(),
      };
    }),

  activity: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/activity',
    summary: "Count a tenant's pushes, searches and spoofs by the hour",
  })
    .input(activityInput)
    .output(activityOutput)
    .query(async ({ ctx, input }) => ({
      items: await ctx.services.store.activity.hourly(ctx.grant, input.hours),
    })),
});
