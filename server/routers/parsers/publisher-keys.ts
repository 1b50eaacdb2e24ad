import { z } from 'zod';
import { displayName, plainText, tenantSlug } from '@/server/core/names';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, instant, listOf } from '@/server/routers/schemas';

const keyOutput = z.object({
  id: z.string(),
  name: z.string(),
  publicKey: z.string(),
  tenants: z.array(z.string()),
  createdAt: instant,
});

export const publisherKeys = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /publisher-keys',
    summary: 'List the keys that are trusted to sign parsers',
  })
    .output(listOf(keyOutput))
    .query(async ({ ctx }) => ({ items: await ctx.services.store.publisherKeys(ctx.grant).all() })),

  trust: inDeployment({
    permission: 'deployment:manage',
    route: 'POST /publisher-keys',
    summary: 'Trust a key for some tenants, or change which',
    event: 'publisher-key.trust',
  })
    .input(
      z.object({
        name: displayName,
        publicKey: plainText(4000).describe('Ed25519, in PEM form.'),
        tenants: z.array(tenantSlug).min(1, 'must name at least one tenant').max(500),
      }),
    )
    .output(keyOutput)
    .mutation(({ ctx, input }) => ctx.services.store.publisherKeys(ctx.grant).trust(input)),

  remove: inDeployment({
    permission: 'deployment:manage',
    route: 'DELETE /publisher-keys/{id}',
    summary: 'Remove a key, which disables the parsers that it signed',
    event: 'publisher-key.remove',
  })
    .input(byId)
    .output(byId.extend({ parsersDisabled: z.int() }))
    .mutation(({ ctx, input }) => ctx.services.store.publisherKeys(ctx.grant).remove(input.id)),
});
