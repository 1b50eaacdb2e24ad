import { z } from 'zod';
import { SEVERITIES, WEBHOOK_FORMATS } from '@/server/core/alerts';
import { displayName } from '@/server/core/names';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, httpUrl, instant, listOf } from '@/server/routers/schemas';

const settings = z.object({
  name: displayName,
  format: z.enum(WEBHOOK_FORMATS),
  minSeverity: z.enum(SEVERITIES),
});

const webhookOutput = settings.extend({
  id: z.string(),
  name: z.string(),
  host: z.string().describe('The rest of the URL is a secret.'),
  createdAt: instant,
});

const permission = 'deployment:manage';

export const webhooks = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /webhooks',
    summary: 'List the webhooks that alerts are sent to',
  })
    .output(
      listOf(
        webhookOutput.extend({
          lastDelivery: z
            .object({
              createdAt: instant,
              attempts: z.int(),
              error: z.string().nullable(),
              nextAt: instant.nullable(),
            })
            .nullable(),
        }),
      ),
    )
    .query(async ({ ctx }) => {
      const store = ctx.services.store.webhooks(ctx.grant);
      return {
        items: await Promise.all(
          (await store.all()).map(async (webhook) => ({
            ...webhook,
            lastDelivery: await store.lastDelivery(webhook.id),
          })),
        ),
      };
    }),

  create: inDeployment({
    permission,
    route: 'POST /webhooks',
    summary: 'Add a webhook',
    event: 'webhook.create',
  })
    .input(settings.extend({ url: httpUrl }))
    .output(
      webhookOutput.extend({ secret: z.string().describe('Verifies the signatures. Shown only here.') }),
    )
    .mutation(({ ctx, input }) => ctx.services.webhooks.create(ctx.grant, input)),

  test: inDeployment({
    permission,
    route: 'POST /webhooks/{id}/test',
    summary: 'Send a test message',
    event: 'webhook.test',
  })
    .input(byId)
    .output(z.object({ ok: z.boolean(), error: z.string().nullable() }))
    .mutation(({ ctx, input }) => ctx.services.webhooks.test(ctx.grant, input.id)),

  remove: inDeployment({
    permission,
    route: 'DELETE /webhooks/{id}',
    summary: 'Remove a webhook',
    event: 'webhook.delete',
  })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => ctx.services.store.webhooks(ctx.grant).remove(input.id)),
});
