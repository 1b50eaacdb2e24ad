import { z } from 'zod';
import { requireUnlimited } from '@/server/auth/delegation';
import { TENANT_ROLES } from '@/server/core/access';
import { Refusal } from '@/server/core/errors';
import { inTenant, router } from '@/server/routers/operation';
import { byId, DONE, done, instant, listOf } from '@/server/routers/schemas';
import { invitationOutput, invite, invitee, newInvitationOutput } from './invitation';
import { bequest, seeOff } from './leaving';

const role = z.enum(TENANT_ROLES);
const permission = 'tenant:manage';

export const members = router({
  list: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/members',
    summary: "List a tenant's members",
  })
    .output(
      listOf(
        z.object({
          id: z.string(),
          name: z.string(),
          email: z.string().nullable(),
          role,
          joinedAt: instant,
          disabledAt: instant.nullable(),
        }),
      ),
    )
    .query(async ({ ctx }) => ({ items: await ctx.services.store.members(ctx.grant).list() })),

  join: inTenant({
    permission,
    route: 'POST /tenants/{tenant}/join',
    summary: "Join a tenant as an operator. It shows in the tenant's audit log",
    event: 'member.join',
  })
    .input(z.object({ role }))
    .output(done)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      if (grant.deploymentRole !== 'operator' || grant.actor.kind !== 'person') {
        throw new Refusal('FORBIDDEN', 'Only a person who is an operator can join without an invitation.');
      }
      await services.store.members(grant).join(input.role);
      return DONE;
    }),

  setRole: inTenant({
    permission,
    route: 'PATCH /tenants/{tenant}/members/{id}',
    summary: "Change a member's role",
    event: 'member.role',
  })
    .input(byId.extend({ role }))
    .output(done)
    .mutation(async ({ ctx: { services, grant }, input }) => {
      requireUnlimited(grant);
      await services.store.members(grant).setRole(input.id, input.role);
      return DONE;
    }),

  remove: inTenant({
    permission,
    route: 'DELETE /tenants/{tenant}/members/{id}',
    summary: 'Remove a member and revoke the tokens that act as that member',
    event: 'member.remove',
  })
    .input(byId.extend(bequest))
    .output(done)
    .mutation(({ ctx, input }) =>
      seeOff(ctx, input, () => ctx.services.store.members(ctx.grant).setRole(input.id, null, input)),
    ),

  privateContent: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/identities/{id}/private-content',
    summary: 'Count what a member or an agent holds privately',
  })
    .input(byId)
    .output(z.object({ memories: z.int(), chunks: z.int() }))
    .query(({ ctx, input }) => ctx.services.store.members(ctx.grant).privateContent(input.id)),

  invitations: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/invitations',
    summary: 'List open invitations',
  })
    .output(listOf(invitationOutput))
    .query(async ({ ctx }) => ({ items: await ctx.services.store.invitations(ctx.grant).list() })),

  invite: inTenant({
    permission,
    route: 'POST /tenants/{tenant}/invitations',
    summary: 'Make an invitation link',
    event: 'invitation.create',
  })
    .input(invitee.extend({ role }))
    .output(newInvitationOutput)
    .mutation(({ ctx: { services, grant }, input: { label, role } }) => {
      requireUnlimited(grant);
      return invite(services, grant, { label, role });
    }),

  withdrawInvitation: inTenant({
    permission,
    route: 'DELETE /tenants/{tenant}/invitations/{id}',
    summary: 'Withdraw an invitation',
    event: 'invitation.withdraw',
  })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => ctx.services.store.invitations(ctx.grant).withdraw(input.id)),
});
