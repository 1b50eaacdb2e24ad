import { z } from 'zod';
import { checkDelegation, expiryFor } from '@/server/auth/delegation';
import { newToken } from '@/server/auth/secrets';
import { Refusal } from '@/server/core/errors';
import { displayName } from '@/server/core/names';
import { inTenant, router } from '@/server/routers/operation';
import { byId, paged, pageOf } from '@/server/routers/schemas';
import { newTokenOutput, rotate, rotation, tokenOutput, tokenTerms } from './token-schemas';

export const tokens = router({
  list: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/tokens',
    summary: "List a tenant's tokens",
  })
    .input(z.object(paged()))
    .output(pageOf(tokenOutput))
    .query(({ ctx, input }) => ctx.services.store.tenantTokens(ctx.grant).list(input)),

  create: inTenant({
    permission: 'tenant:manage',
    route: 'POST /tenants/{tenant}/tokens',
    summary: 'Issue a token to an agent, which is made if it is new',
    event: 'token.create',
  })
    .input(tokenTerms.extend({ identity: displayName.describe("The agent's name.") }))
    .output(newTokenOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      checkDelegation(grant, input);
      const { token, digest } = newToken();
      const terms = { ...input, expiresAt: expiryFor(grant, input.expiresAt) };
      return {
        ...(await services.store.tenantTokens(grant).issueToAgent(input.identity, terms, digest)),
        token,
      };
    }),

  rotate: inTenant({
    permission: 'tenant:manage',
    route: 'POST /tenants/{tenant}/tokens/{id}/rotate',
    summary: "Replace an agent's token, with an overlap",
    event: 'token.rotate',
  })
    .input(rotation)
    .output(newTokenOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      const list = services.store.tenantTokens(grant);
      const old = await list.get(input.id);
      if (old.identity.kind === 'person') {
        throw new Refusal(
          'FORBIDDEN',
          'This token acts as a person, so only that person can rotate it. You can revoke it.',
        );
      }
      checkDelegation(grant, old);
      return rotate(list, grant, input);
    }),

  revoke: inTenant({
    permission: 'tenant:manage',
    route: 'DELETE /tenants/{tenant}/tokens/{id}',
    summary: 'Revoke a token, from the next request on',
    event: 'token.revoke',
  })
    .input(byId)
    .output(tokenOutput)
    .mutation(({ ctx, input }) => ctx.services.store.tenantTokens(ctx.grant).revoke(input.id)),
});
