import { z } from 'zod';
import { checkDelegation } from '@/server/auth/delegation';
import { newToken } from '@/server/auth/secrets';
import { notFound } from '@/server/core/errors';
import { plainText, repoSlug } from '@/server/core/names';
import { inPublic, inTenant, router } from '@/server/routers/operation';
import { byId, DONE, done, flag, httpUrl, instant, listOf } from '@/server/routers/schemas';

const url = httpUrl
  .refine((url) => /^https:\/\/[^?#]+$/i.test(url), 'must be an https URL, with no query or fragment')
  // Git is given the URL as this server understood it, so the two cannot disagree on its host.
  .transform((url) => new URL(url).href);

const branch = plainText(255).regex(/^(?!.*\.\.)[^\p{Cc} ~^:?*[\\]+$/u, 'must be the name of a branch');

const remoteOutput = z.object({
  id: z.string(),
  repoSlug: z.string(),
  url: z.string(),
  branch: z.string(),
  everyMinutes: z.int().nullable(),
  createdAt: instant,
});

const permission = 'tenant:manage';

export const remotes = router({
  list: inTenant({
    permission: 'tenant:inspect',
    route: 'GET /tenants/{tenant}/remotes',
    summary: 'List the git remotes that the server pulls',
  })
    .output(
      listOf(
        remoteOutput.extend({
          isPulling: z.boolean(),
          lastPull: z
            .object({ at: instant, revision: z.string().nullable(), error: z.string().nullable() })
            .nullable(),
        }),
      ).extend({
        allowedHosts: z.array(z.string()),
      }),
    )
    .query(async ({ ctx: { services, grant } }) => {
      const remotes = await services.store.remotes(grant).list();
      const pulling = await services.puller.pullingAmong(remotes);
      return {
        items: remotes.map((remote) => ({ ...remote, isPulling: pulling.has(remote.id) })),
        allowedHosts: services.settings.gitHosts,
      };
    }),

  create: inTenant({
    permission,
    route: 'POST /tenants/{tenant}/remotes',
    summary: 'Have the server keep a repo current from a git remote',
    event: 'remote.create',
  })
    .input(
      z.object({
        repoSlug,
        url,
        branch,
        username: plainText(200).default('git'),
        password: plainText(2000)
          .optional()
          .describe('An access token that can read the repository. It is stored encrypted.'),
        everyMinutes: z
          .int()
          .min(1)
          .max(30 * 24 * 60)
          .nullable()
          .default(60)
          .describe('Null pulls on request and on the webhook only.'),
      }),
    )
    .output(
      remoteOutput.extend({ webhookUrl: z.string(), webhookSecret: z.string().describe('Shown only here.') }),
    )
    .mutation(
      async ({
        ctx: { services, grant },
        input: { repoSlug, url, branch, everyMinutes, username, password },
      }) => {
        checkDelegation(grant, { scopes: ['kb:write'], repos: [repoSlug], visibility: 'team' });
        const login = password ? { username, password } : undefined;
        const remote = await services.puller.add(
          grant,
          { repoSlug, url, branch, everyMinutes },
          login,
          newToken(),
        );
        return { ...remote, webhookUrl: `${services.settings.url}/api/v1/remotes/${remote.id}/webhook` };
      },
    ),

  pull: inTenant({
    permission,
    route: 'POST /tenants/{tenant}/remotes/{id}/pull',
    summary: 'Start a pull now',
    event: 'remote.pull',
  })
    .input(byId.extend({ confirmDeletions: flag.describe('Lets it delete most of the repo.') }))
    .output(done)
    .mutation(async ({ ctx: { services, grant }, input: { id, confirmDeletions } }) => {
      await services.store.remotes(grant).noteRequest(id, { confirmDeletions });
      services.puller.request(grant.tenantId, id, confirmDeletions);
      return DONE;
    }),

  remove: inTenant({
    permission,
    route: 'DELETE /tenants/{tenant}/remotes/{id}',
    summary: 'Stop pulling a remote. Its files stay',
    event: 'remote.delete',
  })
    .input(byId)
    .output(byId)
    .mutation(({ ctx, input }) => ctx.services.store.remotes(ctx.grant).remove(input.id)),

  // It changes nothing itself: the pull that it starts pushes under the remote's own token, which is audited.
  webhook: inPublic({
    permission: 'public',
    route: 'POST /remotes/{id}/webhook',
    summary: "Start a pull, on a git host's signed webhook",
  })
    .input(byId)
    .output(done)
    .mutation(async ({ ctx: { services, raw, request }, input }) => {
      if (await services.puller.takeWebhook(input.id, raw)) return DONE;
      await services.authenticator.countFailure(request.address);
      throw notFound('remote, or its signature is wrong');
    }),
});
