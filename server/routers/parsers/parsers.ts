import { z } from 'zod';
import { plainText, tenantSlug } from '@/server/core/names';
import { PARSER_STATUSES, packageSchema, SHIPPED_PARSERS } from '@/server/core/parser-package';
import { requireTyped } from '@/server/routers/confirm';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, listOf, paged } from '@/server/routers/schemas';
import { listedOutput, registryOutput, versionOutput } from './schemas';

const permission = 'deployment:manage';
const withReason = byId.extend({
  reason: z.string().trim().pipe(plainText(500)).describe('The tenant sees it.'),
});
const code = { manifest: z.string(), source: z.string() };

const reviewOutput = listedOutput.extend({
  ...code,
  samples: z.array(z.object({ sourcePath: z.string(), content: z.string() })),
  previous: z
    .object({ id: z.string(), version: z.string(), ...code })
    .nullable()
    .describe('The last approved version.'),
  keyName: z.string().nullable().describe('Null unless a key that is trusted now has signed it.'),
  fault: z.string().nullable().describe('Why it cannot run, whatever its status.'),
  needsAnotherOperator: z.boolean(),
});

const sampleResult = z.object({
  sourcePath: z.string(),
  matchesPatterns: z.boolean(),
  durationMs: z.int(),
  memoryBytes: z.int(),
  error: z.string().nullable(),
  chunks: z.array(
    z.object({
      kind: z.string(),
      name: z.string(),
      content: z.string(),
      lineStart: z.int().nullable(),
      lineEnd: z.int().nullable(),
    }),
  ),
});

export const parsers = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /parsers',
    summary: 'List every parser, with its origin and status',
  })
    .input(
      z.object({ status: z.enum(PARSER_STATUSES).optional(), tenantId: tenantSlug.optional(), ...paged() }),
    )
    .output(registryOutput)
    .query(async ({ ctx, input }) => ({
      ...(await ctx.services.store.parsers(ctx.grant).list(input, input)),
      shipped: SHIPPED_PARSERS,
    })),

  get: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /parsers/{id}',
    summary: 'Show a version with its source, and the last approved one',
  })
    .input(byId)
    .output(reviewOutput)
    .query(({ ctx, input }) => ctx.services.store.parsers(ctx.grant).review(input.id)),

  dryRun: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /parsers/{id}/dry-run',
    summary: 'Run a version on its samples in the sandbox, and store nothing',
  })
    .input(byId)
    .output(listOf(sampleResult))
    .query(async ({ ctx, input }) => ({ items: await ctx.services.dryRunParser(ctx.grant, input.id) })),

  install: inDeployment({
    permission,
    route: 'POST /parsers',
    summary: 'Install a parser for every tenant',
    event: 'parser.install',
  })
    .input(packageSchema)
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.parsers(ctx.grant).install(input)),

  approve: inDeployment({
    permission,
    route: 'POST /parsers/{id}/approve',
    summary: 'Approve a version for the tenant that submitted it',
    event: 'parser.approve',
  })
    .input(byId.extend({ digest: plainText(64).describe('The digest that was reviewed.') }))
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.parsers(ctx.grant).approve(input.id, input.digest)),

  reject: inDeployment({
    permission,
    route: 'POST /parsers/{id}/reject',
    summary: 'Reject a submission',
    event: 'parser.reject',
  })
    .input(withReason)
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.parsers(ctx.grant).reject(input.id, input.reason)),

  revoke: inDeployment({
    permission,
    route: 'POST /parsers/{id}/revoke',
    summary: 'Stop an approved parser at once',
    event: 'parser.revoke',
  })
    .input(withReason)
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.parsers(ctx.grant).revoke(input.id, input.reason)),

  resume: inDeployment({
    permission,
    route: 'POST /parsers/{id}/resume',
    summary: 'Let a paused parser run again',
    event: 'parser.resume',
  })
    .input(byId)
    .output(versionOutput)
    .mutation(({ ctx, input }) => ctx.services.store.parsers(ctx.grant).resume(input.id)),

  files: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /parsers/{id}/files',
    summary: 'Count the files that a version produced, by repo',
  })
    .input(byId)
    .output(
      listOf(
        z.object({
          tenantId: z.string(),
          repoSlug: z.string().nullable().describe('Null for private content.'),
          files: z.int(),
          chunks: z.int(),
        }),
      ),
    )
    .query(async ({ ctx, input }) => ({
      items: await ctx.services.store.parserFiles(ctx.grant).counts(input.id),
    })),

  cleanUp: inDeployment({
    permission,
    route: 'POST /parsers/{id}/clean-up',
    summary: 'Remove the files that a stopped version produced, or mark their repos for re-sync',
    event: 'parser.clean-up',
  })
    .input(
      byId.extend({
        action: z.enum(['remove', 'resync']),
        confirm: z.string().default('').describe('The parserId, to remove.'),
      }),
    )
    .output(z.object({ repos: z.int(), files: z.int() }))
    .mutation(async ({ ctx: { services, grant }, input }) => {
      if (input.action === 'remove')
        requireTyped(input.confirm, (await services.store.parsers(grant).review(input.id)).parserId);
      const counts = await services.store.parserFiles(grant).cleanUp(input.id, input.action);
      await services.indexer.survey();
      return counts;
    }),
});
