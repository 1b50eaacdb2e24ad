import { z } from 'zod';
import { newLink } from '@/server/auth/secrets';
import { DEPLOYMENT_ROLES, TENANT_ROLES } from '@/server/core/access';
import { plainText } from '@/server/core/names';
import { DAY_MS, fromNow } from '@/server/core/time';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, instant, listOf, newLinkOutput, paged, pageOf } from '@/server/routers/schemas';
import { invitationOutput, invite, invitee, newInvitationOutput } from './invitation';
import { tokenOutput } from './token-schemas';

const deploymentRole = z.enum(DEPLOYMENT_ROLES);

const userOutput = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  issuer: z
    .string()
    .nullable()
    .describe('The identity provider or proxy that vouches for the user. Null for a password.'),
  deploymentRole: deploymentRole.nullable(),
  memberships: z.array(z.object({ tenantId: z.string(), role: z.enum(TENANT_ROLES) })),
  createdAt: instant,
  disabledAt: instant.nullable(),
});

const permission = 'deployment:manage';

export const users = router({
  list: inDeployment({ permission: 'deployment:inspect', route: 'GET /users', summary: 'List people' })
    .input(z.object({ search: plainText(100).optional(), ...paged() }))
    .output(pageOf(userOutput))
    .query(({ ctx, input }) => ctx.services.store.users(ctx.grant).list(input.search, input)),

  setRole: inDeployment({
    permission,
    route: 'PATCH /users/{id}',
    summary: 'Give or take a deployment role',
    event: 'user.role',
  })
    .input(byId.extend({ deploymentRole: deploymentRole.nullable() }))
    .output(userOutput)
    .mutation(({ ctx, input }) =>
      ctx.services.store.users(ctx.grant).setRole(input.id, input.deploymentRole),
    ),

  disable: inDeployment({
    permission,
    route: 'POST /users/{id}/disable',
    summary: "Stop a person's sessions, tokens and sign-in",
    event: 'user.disable',
  })
    .input(byId)
    .output(userOutput)
    .mutation(({ ctx, input }) => ctx.services.store.users(ctx.grant).setDisabled(input.id, true)),

  enable: inDeployment({
    permission,
    route: 'POST /users/{id}/enable',
    summary: 'Let a person back in',
    event: 'user.enable',
  })
    .input(byId)
    .output(userOutput)
    .mutation(({ ctx, input }) => ctx.services.store.users(ctx.grant).setDisabled(input.id, false)),

  signOut: inDeployment({
    permission,
    route: 'DELETE /users/{id}/sessions',
    summary: "End all of a person's sessions",
    event: 'user.sign-out',
  })
    .input(byId)
    .output(z.object({ sessions: z.int() }))
    .mutation(({ ctx, input }) => ctx.services.store.users(ctx.grant).signOutEverywhere(input.id)),

  resetLink: inDeployment({
    permission,
    route: 'POST /users/{id}/reset-link',
    summary: "Make a link that sets a person's password. It shows in the audit log of each of their tenants",
    event: 'password.reset-link',
  })
    .input(byId)
    .output(newLinkOutput)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      const { url, secret } = newLink(services.settings, 'reset', fromNow(DAY_MS));
      await services.store.links(grant).createReset(input.id, secret);
      return { url, expiresAt: secret.expiresAt };
    }),

  invitations: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /invitations',
    summary: 'List open invitations to a deployment role',
  })
    .output(listOf(invitationOutput))
    .query(async ({ ctx }) => ({ items: await ctx.services.store.invitations(ctx.grant).list() })),

  invite: inDeployment({
    permission,
    route: 'POST /invitations',
    summary: 'Invite an operator or an auditor',
    event: 'invitation.create',
  })
    .input(invitee.extend({ deploymentRole }))
    .output(newInvitationOutput)
    .mutation(({ ctx, input }) => invite(ctx.services, ctx.grant, input)),

  withdrawInvitation: inDeployment({
    permission,
    route: 'DELETE /invitations/{id}',
    summary: 'Withdraw an invitation to a deployment role',
    event: 'invitation.withdraw',
  })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => ctx.services.store.invitations(ctx.grant).withdraw(input.id)),

  tokens: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /deployment-tokens',
    summary: 'List the tokens that carry a deployment role',
  })
    .input(z.object(paged()))
    .output(pageOf(tokenOutput))
    .query(({ ctx, input }) => ctx.services.store.deploymentTokens(ctx.grant).list(input)),

  revokeToken: inDeployment({
    permission,
    route: 'DELETE /deployment-tokens/{id}',
    summary: 'Revoke a token that carries a deployment role',
    event: 'token.revoke',
  })
    .input(byId)
    .output(tokenOutput)
    .mutation(({ ctx, input }) => ctx.services.store.deploymentTokens(ctx.grant).revoke(input.id)),
});
