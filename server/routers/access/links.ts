import { z } from 'zod';
import { isExposedSetupLink } from '@/server/auth/first-start';
import { provenGrant } from '@/server/auth/grants';
import { hashPassword, newPassword } from '@/server/auth/passwords';
import { actorOf } from '@/server/auth/principal';
import { DEPLOYMENT_ROLES, TENANT_ROLES } from '@/server/core/access';
import { randomId, sha256 } from '@/server/core/ids';
import { displayName, email } from '@/server/core/names';
import type { Context } from '@/server/routers/context';
import { inDeployment, inPublic, router } from '@/server/routers/operation';
import { DONE, done } from '@/server/routers/schemas';
import { spentLink } from '@/server/store/links';

const PURPOSES = ['setup', 'invitation', 'reset'] as const;
const GIVES_A_ROLE = ['setup', 'invitation'] as const;

const withCode = z.object({ code: z.string().max(200).describe('What follows # in the link.') });
const joined = z.object({ tenantId: z.string().nullable() });

async function open(
  { services, request }: Context,
  code: string,
  purposes: readonly (typeof PURPOSES)[number][],
) {
  const link = await services.store.credentials.link(sha256(code));
  if (link && purposes.includes(link.purpose) && !(await isExposedSetupLink(services.store, link)))
    return link;
  await services.authenticator.countFailure(request.address);
  throw spentLink();
}

export const signInMethods = inPublic({
  permission: 'public',
  route: 'GET /sign-in-methods',
  summary: 'List the ways to sign in',
})
  .output(
    z.object({ provider: z.string().nullable().describe("The OIDC provider's name, if there is one.") }),
  )
  .query(({ ctx }) => ({ provider: ctx.services.settings.oidc?.name ?? null }));

export const links = router({
  inspect: inPublic({
    permission: 'public',
    route: 'POST /links/inspect',
    summary: 'Show what a one-time link offers',
  })
    .input(withCode)
    .output(
      z.object({
        purpose: z.enum(PURPOSES),
        label: z.string().nullable(),
        tenantId: z.string().nullable(),
        role: z.enum(TENANT_ROLES).nullable(),
        deploymentRole: z.enum(DEPLOYMENT_ROLES).nullable(),
      }),
    )
    .query(({ ctx, input }) => open(ctx, input.code, PURPOSES)),

  signUp: inPublic({
    permission: 'public',
    route: 'POST /links/sign-up',
    summary: 'Make an account with a set-up link or an invitation',
    event: 'user.sign-up',
  })
    .input(withCode.extend({ name: displayName, email, password: newPassword }))
    .output(joined)
    .mutation(async ({ ctx, input: { code, name, email, password } }) => {
      const link = await open(ctx, code, GIVES_A_ROLE);
      const grant = provenGrant(
        { id: randomId('person'), kind: 'person', name, email },
        link.id,
        ctx.occasion,
      );
      return ctx.services.store
        .links(grant)
        .signUp(link.id, { name, email, passwordHash: await hashPassword(password) });
    }),

  accept: inDeployment({
    permission: 'account',
    route: 'POST /links/accept',
    summary: 'Accept an invitation with the account that you have',
    event: 'invitation.accept',
  })
    .input(withCode)
    .output(joined)
    .mutation(async ({ ctx, input }) =>
      ctx.services.store.links(ctx.grant).accept((await open(ctx, input.code, GIVES_A_ROLE)).id),
    ),

  resetPassword: inPublic({
    permission: 'public',
    route: 'POST /links/reset-password',
    summary: 'Set a password with a reset link',
    event: 'password.reset',
  })
    .input(withCode.extend({ password: newPassword }))
    .output(done)
    .mutation(async ({ ctx, input }) => {
      const { store } = ctx.services;
      const link = await open(ctx, input.code, ['reset']);
      const person = await store.credentials.personByEmail(link.label ?? '');
      if (!person) throw spentLink();
      const grant = provenGrant(actorOf(person), link.id, ctx.occasion);
      await store.links(grant).resetPassword(link.id, await hashPassword(input.password));
      return DONE;
    }),
});
