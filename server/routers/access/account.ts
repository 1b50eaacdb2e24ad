import { z } from 'zod';
import { expiryFor } from '@/server/auth/delegation';
import { hashPassword, newPassword } from '@/server/auth/passwords';
import { newToken } from '@/server/auth/secrets';
import { DEPLOYMENT_ROLES, ROLE_SCOPES, TENANT_ROLES } from '@/server/core/access';
import { badField, notFound, Refusal } from '@/server/core/errors';
import { CREDENTIAL_KINDS } from '@/server/core/grant';
import { tenantSlug } from '@/server/core/names';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, DONE, done, instant, listOf, paged, pageOf } from '@/server/routers/schemas';
import { newTokenOutput, rotate, rotation, tokenOutput, tokenTerms } from './token-schemas';

export const me = inDeployment({
  permission: 'self',
  route: 'GET /me',
  summary: 'Show who the credential is',
})
  .output(
    z.object({
      id: z.string(),
      kind: z.enum(['person', 'agent', 'system']),
      name: z.string(),
      email: z.string().nullable().describe('Set for those who sign in by password.'),
      credential: z.enum(CREDENTIAL_KINDS),
      deploymentRole: z.enum(DEPLOYMENT_ROLES).nullable(),
      memberships: z.array(
        z.object({ tenantId: z.string(), name: z.string(), status: z.string(), role: z.enum(TENANT_ROLES) }),
      ),
      token: tokenOutput.pick({ tenantId: true, scopes: true, repos: true, visibility: true }).nullable(),
      serverUrl: z.string(),
    }),
  )
  .query(async ({ ctx: { services, grant, principal } }) => {
    const { token } = principal;
    const memberships = await services.store.account(grant).memberships();
    return {
      ...grant.actor,
      credential: grant.credential.kind,
      deploymentRole: grant.deploymentRole,
      // A token for one tenant says nothing of its owner's others.
      memberships: memberships.filter(({ tenantId }) => !token || token.tenantId === tenantId),
      token: token && { ...token, scopes: [...token.scopes], repos: token.repos && [...token.repos] },
      serverUrl: services.settings.url,
    };
  });

const permission = 'account';

export const account = router({
  changePassword: inDeployment({
    permission,
    route: 'POST /me/password',
    summary: 'Change your password and end your other sessions',
    event: 'password.change',
  })
    .input(z.object({ current: z.string().max(1024), password: newPassword }))
    .output(done)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      const own = services.store.account(grant);
      const name = grant.actor.email ?? grant.actor.id;
      if (!(await services.checkPassword(name, grant.request, input.current, await own.passwordHash()))) {
        throw badField('current', 'That is not your current password.');
      }
      await own.setPassword(await hashPassword(input.password));
      return DONE;
    }),

  sessions: inDeployment({ permission, route: 'GET /me/sessions', summary: 'List your sessions' })
    .output(
      listOf(
        z.object({
          id: z.string(),
          address: z.string(),
          userAgent: z.string(),
          current: z.boolean(),
          createdAt: instant,
          expiresAt: instant,
        }),
      ),
    )
    .query(async ({ ctx: { services, grant } }) => {
      const sessions = await services.store.account(grant).sessions();
      return {
        items: sessions.map((session) => ({ ...session, current: session.id === grant.credential.id })),
      };
    }),

  endSession: inDeployment({
    permission,
    route: 'DELETE /me/sessions/{id}',
    summary: 'End one of your sessions',
    event: 'session.end',
  })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => ctx.services.store.account(ctx.grant).endSession(input.id)),

  tokens: inDeployment({ permission, route: 'GET /me/tokens', summary: 'List the tokens that act as you' })
    .input(z.object(paged()))
    .output(pageOf(tokenOutput))
    .query(({ ctx, input }) => ctx.services.store.personalTokens(ctx.grant).list(input)),

  createToken: inDeployment({
    permission,
    route: 'POST /me/tokens',
    summary: 'Make a token that acts as you in one tenant',
    event: 'token.create',
  })
    .input(tokenTerms.extend({ tenant: tenantSlug }))
    .output(newTokenOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      const memberships = await services.store.account(grant).memberships();
      const role = memberships.find(({ tenantId }) => tenantId === input.tenant)?.role;
      if (!role) throw notFound('tenant');
      const beyond = input.scopes.find((scope) => !ROLE_SCOPES[role].includes(scope));
      if (beyond) throw badField('scopes', `scopes: the ${role} role does not have ${beyond}`, 'FORBIDDEN');
      const { token, digest } = newToken();
      const terms = { ...input, expiresAt: expiryFor(grant, input.expiresAt) };
      return { ...(await services.store.personalTokens(grant).issue(input.tenant, terms, digest)), token };
    }),

  createDeploymentToken: inDeployment({
    permission,
    route: 'POST /me/deployment-tokens',
    summary: 'Make a token that carries your operator or auditor role',
    event: 'token.create',
  })
    .input(tokenTerms.pick({ expiresAt: true }))
    .output(newTokenOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      if (!grant.deploymentRole) throw new Refusal('FORBIDDEN', 'This needs the operator or auditor role.');
      const { token, digest } = newToken();
      const terms = {
        scopes: [],
        repos: null,
        visibility: 'team' as const,
        expiresAt: expiryFor(grant, input.expiresAt),
      };
      return { ...(await services.store.personalTokens(grant).issue(null, terms, digest)), token };
    }),

  rotateToken: inDeployment({
    permission,
    route: 'POST /me/tokens/{id}/rotate',
    summary: 'Replace one of your tokens, with an overlap',
    event: 'token.rotate',
  })
    .input(rotation)
    .output(newTokenOutput)
    .mutation(({ ctx, input }) => rotate(ctx.services.store.personalTokens(ctx.grant), ctx.grant, input)),

  revokeToken: inDeployment({
    permission,
    route: 'DELETE /me/tokens/{id}',
    summary: 'Revoke one of your tokens',
    event: 'token.revoke',
  })
    .input(byId)
    .output(tokenOutput)
    .mutation(({ ctx, input }) => ctx.services.store.personalTokens(ctx.grant).revoke(input.id)),
});
