import { z } from 'zod';
import { ALERT_RULE_IDS, SEVERITIES } from '@/server/core/alerts';
import { badField } from '@/server/core/errors';
import { fromNow, HOUR_MS } from '@/server/core/time';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, DONE, done, flag, instant, listOf, paged, pageOf } from '@/server/routers/schemas';

const severity = z.enum(SEVERITIES);
const rule = z.enum(ALERT_RULE_IDS);

const alertOutput = z.object({
  id: z.string(),
  rule,
  title: z.string(),
  tenantId: z.string().nullable(),
  severity,
  detail: z.string(),
  raisedAt: instant,
  seenAt: instant,
  acknowledgedBy: z.string().nullable(),
  silencedUntil: instant.nullable(),
  resolvedAt: instant.nullable(),
  resolvedBy: z.string().nullable().describe('Null when its cause went away.'),
});

const permission = 'deployment:manage';

export const alerts = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /alerts',
    summary: 'List alerts, newest first',
  })
    .input(z.object({ status: z.enum(['open', 'resolved']).optional(), ...paged() }))
    .output(pageOf(alertOutput))
    .query(({ ctx, input }) => ctx.services.store.alerts(ctx.grant).list(input.status, input)),

  check: inDeployment({
    permission,
    route: 'POST /alerts/check',
    summary: 'Look for losses and other trouble now, in the indexes too',
  })
    .output(z.record(severity, z.int()).describe('Open alerts.'))
    .query(async ({ ctx: { services, grant } }) => {
      await services.upkeep.checkEverything();
      return services.store.alerts(grant).openCounts();
    }),

  acknowledge: inDeployment({
    permission,
    route: 'POST /alerts/{id}/acknowledge',
    summary: 'Say that you are on it',
    event: 'alert.acknowledge',
  })
    .input(byId)
    .output(alertOutput)
    .mutation(({ ctx, input }) => ctx.services.store.alerts(ctx.grant).acknowledge(input.id)),

  silence: inDeployment({
    permission,
    route: 'POST /alerts/{id}/silence',
    summary: 'Send no webhook for this alert, or its return, for a while',
    event: 'alert.silence',
  })
    .input(
      byId.extend({
        hours: z
          .number()
          .min(0)
          .max(24 * 90)
          .describe('0 ends the silence.'),
      }),
    )
    .output(alertOutput)
    .mutation(({ ctx, input }) =>
      ctx.services.store
        .alerts(ctx.grant)
        .silence(input.id, input.hours > 0 ? fromNow(input.hours * HOUR_MS) : null),
    ),

  resolve: inDeployment({
    permission,
    route: 'POST /alerts/{id}/resolve',
    summary: 'Close an alert. One whose cause remains returns',
    event: 'alert.resolve',
  })
    .input(
      byId.extend({
        acceptLoss: flag.describe('Needed for lost rows: gives them up.'),
      }),
    )
    .output(alertOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      const { store } = services;
      const { rule, tenantId } = await store.alerts(grant).open(input.id);
      const resolve = () => store.alerts(grant).resolve(input.id);
      if (!rule.startsWith('rows-lost') || !tenantId) return resolve();
      if (!input.acceptLoss)
        throw badField(
          'acceptLoss',
          'acceptLoss: this alert closes by itself once the rows are back. To give them up, accept the loss.',
        );
      return services.upkeep.betweenRounds(async () => {
        // A round may have closed it meanwhile.
        await store.alerts(grant).open(input.id);
        await services.upkeep.acceptLoss(grant, tenantId, rule === 'rows-lost:kb' ? 'kb' : 'memory');
        return resolve();
      });
    }),

  rules: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /alert-rules',
    summary: 'List the severity of each kind of alert, by substrate',
  })
    .output(listOf(z.object({ id: rule, title: z.string(), severity, defaultSeverity: severity })))
    .query(async ({ ctx }) => ({ items: await ctx.services.store.alerts(ctx.grant).rules() })),

  setSeverity: inDeployment({
    permission,
    route: 'PATCH /alert-rules',
    summary: 'Set the severity of one kind of alert',
    event: 'alert.severity',
  })
    .input(z.object({ rule, severity }))
    .output(done)
    .mutation(async ({ ctx, input }) => {
      await ctx.services.store.alerts(ctx.grant).setSeverity(input.rule, input.severity);
      return DONE;
    }),

  resyncBoard: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /resyncs',
    summary: 'List the repos that need a whole push',
  })
    .output(
      listOf(
        z.object({
          tenantId: z.string(),
          repoSlug: z.string().nullable().describe('Null for a private repo.'),
          remoteId: z.string().nullable().describe('Set when the server can pull it.'),
          chunkCount: z.int(),
          expectedChunks: z.int().nullable().describe('Set while chunks are known to be lost.'),
          pushedAt: instant,
        }),
      ),
    )
    .query(async ({ ctx }) => ({ items: await ctx.services.store.losses(ctx.grant).resyncBoard() })),
});
