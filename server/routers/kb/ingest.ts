import { z } from 'zod';
import { VISIBILITIES } from '@/server/core/access';
import { LIMITS } from '@/server/core/limits';
import { plainText, repoSlug } from '@/server/core/names';
import { pushReport } from '@/server/core/push-report';
import { asArray, asObject, envelopeSchema, refuseAbove } from '@/server/ingest/envelope';
import { inOwnTenant } from '@/server/routers/operation';
import { flag } from '@/server/routers/schemas';

const waitMs = z
  .int()
  .min(0)
  .max(LIMITS.pushWaitMs)
  .default(LIMITS.pushWaitMs)
  .describe('How long to wait for embedding before answering with what is still pending.');

const confirmDeletions = flag.describe('Lets a push delete most of a repo.');
const branch = plainText(255).optional().describe('The branch that the files are from.');
const syncId = plainText(100)
  .optional()
  .describe('From POST /sync. The push is refused if another has come in between.');

const summary = pushReport.omit({ backlog: true }).extend({
  pushId: z.string(),
  tenantId: z.string(),
  embeddingsNeeded: z.int().describe('Chunks whose text had no vector yet.'),
  embeddingsGenerated: z.int().describe('How many of those have one now.'),
  pending: z.int().describe('Chunks that keyword search finds already, and vector search not yet.'),
  durationMs: z.int(),
});

export const ingest = inOwnTenant({
  permission: 'kb:write',
  route: 'POST /ingest',
  summary: 'Push files, tombstones and a manifest',
  event: 'kb.push',
  takesPush: true,
  tool: {
    name: 'ingest_source_files',
    description:
      "Adds, replaces and deletes files in your tenant's knowledge base. Good entries land even when others fail: check that errors is empty.",
    services: ['kb'],
  },
})
  .input(envelopeSchema.extend({ waitMs, confirmDeletions, branch, syncId }))
  .output(summary)
  .mutation(({ ctx, input }) => ctx.services.push(ctx.grant, input, input));

export const sync = inOwnTenant({
  permission: 'kb:write',
  route: 'POST /sync',
  summary: 'Ask which files of a whole repo have to be pushed',
  takesPush: true,
})
  .use(async ({ getRawInput, next }) => {
    refuseAbove(
      LIMITS.entriesPerPush,
      asArray(asObject(await getRawInput()).files).length,
      'entries in files',
    );
    return next();
  })
  .input(
    z.object({
      repoSlug,
      visibility: z.enum(VISIBILITIES).optional(),
      files: z
        .array(
          z.object({
            // Longer than a path may be, so that the push can tell of each such file.
            sourcePath: z.string().max(LIMITS.jsonKeyCharacters),
            hash: z
              .string()
              .nullable()
              .describe('SHA-256 of the entry as compact JSON. Null always sends it.'),
          }),
        )
        .max(LIMITS.entriesPerPush),
      branch,
      switchBranch: flag.describe('Lets the repo follow another branch from now on.'),
      confirmDeletions,
      dryRun: flag,
    }),
  )
  .output(
    z.object({
      tenantId: z.string(),
      syncId: z
        .string()
        .nullable()
        .describe('For each push that follows. Null on a dry run, or with an obstacle.'),
      obstacle: z.string().nullable().describe('Why the push would be refused.'),
      needed: z.array(z.string()),
      unchangedChunks: z.int(),
      deletions: z.int(),
      deletedPaths: z.array(z.string()).describe('The first of them, for a caller who may read.'),
    }),
  )
  .query(async ({ ctx, input }) => {
    const { doomed, ...plan } = await ctx.services.planSync(ctx.grant, input);
    return {
      ...plan,
      deletions: doomed.length,
      deletedPaths: ctx.grant.permissions.has('kb:read') ? doomed.slice(0, 1000) : [],
    };
  });
