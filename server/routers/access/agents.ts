import { z } from 'zod';
import { inTenant, router } from '@/server/routers/operation';
import { byId, done, instant, paged, pageOf } from '@/server/routers/schemas';
import { bequest, seeOff } from './leaving';

const named = z.object({ id: z.string(), name: z.string() });

export const agents = router({
  list: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/agents',
    summary: "List a tenant's agents",
  })
    .input(z.object(paged()))
    .output(
      pageOf(
        named.extend({
          createdAt: instant,
          sponsor: named.nullable().describe('The member who can browse its private content.'),
        }),
      ),
    )
    .query(({ ctx, input }) => ctx.services.store.agents(ctx.grant).list(input)),

  remove: inTenant({
    permission: 'tenant:manage',
    route: 'DELETE /tenants/{tenant}/agents/{id}',
    summary: 'Remove an agent and revoke its tokens',
    event: 'agent.remove',
  })
    .input(byId.extend(bequest))
    .output(done)
    .mutation(({ ctx, input }) =>
      seeOff(ctx, input, () => ctx.services.store.agents(ctx.grant).remove(input.id, input)),
    ),
});
