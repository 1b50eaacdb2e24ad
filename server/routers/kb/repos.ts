import { z } from 'zod';
import { VISIBILITIES } from '@/server/core/access';
import { badField } from '@/server/core/errors';
import { plainText, repoSlug, sourcePath } from '@/server/core/names';
import { deriveStamp } from '@/server/core/stamp';
import { requireTyped } from '@/server/routers/confirm';
import { inOwnTenant, router } from '@/server/routers/operation';
import { instant, listOf, paged, pageOf } from '@/server/routers/schemas';
import { chunkOutput, presentChunk } from './chunk';

export const repoCounts = z.object({
  repoSlug: z.string(),
  headRevision: z.string().nullable(),
  branch: z.string().nullable(),
  needsResync: z.boolean(),
  fileCount: z.int(),
  chunkCount: z.int(),
  byteCount: z.int(),
  pushedAt: instant,
});

const repoOutput = repoCounts.extend({
  scope: z.string(),
  tenantId: z.string(),
  visibility: z.enum(VISIBILITIES),
  owner: z.object({ id: z.string(), name: z.string() }).nullable().describe('Whose private repo it is.'),
});

const fileOutput = z.object({
  sourcePath: z.string(),
  chunkCount: z.int(),
  byteCount: z.int(),
  updatedAt: instant,
});

const address = z.object({
  repo: repoSlug,
  scope: plainText(100)
    .optional()
    .describe("A repo's scope, from the list. The default is the tenant's team."),
});

export const repos = router({
  list: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /repos',
    summary: 'List the repos that the caller can read',
  })
    .output(listOf(repoOutput))
    .query(async ({ ctx }) => ({ items: await (await ctx.services.store.repos(ctx.grant)).list() })),

  files: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /repos/files',
    summary: "List all of a repo's files",
  })
    .input(address.extend(paged(5000, 1000)))
    .output(pageOf(fileOutput))
    .query(async ({ ctx, input }) => (await ctx.services.store.repos(ctx.grant)).files(input, input)),

  folder: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /repos/folder',
    summary: "List one folder's entries",
  })
    .input(
      address.extend({ path: sourcePath.optional().describe('Left out for the top.'), ...paged(500, 100) }),
    )
    .output(
      pageOf(
        z.discriminatedUnion('type', [
          z.object({ type: z.literal('folder'), path: z.string() }),
          fileOutput.omit({ sourcePath: true }).extend({ type: z.literal('file'), path: z.string() }),
        ]),
      ),
    )
    .query(async ({ ctx, input }) => {
      const prefix = input.path?.replace(/\/?$/, '/') ?? '';
      return (await ctx.services.store.repos(ctx.grant)).folder(input, prefix, input);
    }),

  file: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /repos/file',
    summary: "Read a file's chunks, in order",
  })
    .input(
      address.extend({
        path: sourcePath,
        line: z
          .int()
          .min(1)
          .max(2 ** 30)
          .optional()
          .describe('Without a cursor, gives the page that holds this line.'),
        ...paged(),
      }),
    )
    .output(
      pageOf(chunkOutput).extend({ file: fileOutput, skipped: z.int().describe('Chunks before this page.') }),
    )
    .query(async ({ ctx, input }) => {
      const page = await (await ctx.services.store.repos(ctx.grant)).file(input, input.path, input);
      return { ...page, items: page.items.map(presentChunk) };
    }),

  remove: inOwnTenant({
    permission: 'kb:write',
    route: 'DELETE /repos',
    summary: 'Delete a repo',
    event: 'repo.delete',
  })
    .input(
      z.object({
        repo: repoSlug,
        visibility: z.enum(VISIBILITIES).optional(),
        confirm: z.string().describe("The repo's slug again."),
      }),
    )
    .output(z.object({ filesRemoved: z.int(), chunksRemoved: z.int() }))
    .mutation(async ({ ctx: { services, grant }, input }) => {
      requireTyped(input.confirm, input.repo);
      const { visibility } = deriveStamp(grant, input.visibility);
      if (input.visibility && input.visibility !== visibility) {
        throw badField(
          'visibility',
          "visibility: a private token cannot delete the team's repos",
          'FORBIDDEN',
        );
      }
      return services.removeRepo(grant, input.repo, visibility);
    }),
});
