import { z } from 'zod';
import { restoreReport } from '@/server/backup/restore';
import { SUBSTRATES } from '@/server/core/access';
import { badField } from '@/server/core/errors';
import { plainText, tenantSlug } from '@/server/core/names';
import { requireTyped } from '@/server/routers/confirm';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, flag, isoTime } from '@/server/routers/schemas';
import { jobOutput, presentJob } from './jobs';

const request = z.object({
  tenant: tenantSlug.optional().describe('Left out: every tenant.'),
  substrate: z
    .enum(SUBSTRATES)
    .optional()
    .describe('Left out: both, and any lost tokens, members and audit rows.'),
  at: isoTime
    .optional()
    .describe('Puts memories back as they were then. Left out: the latest point, which removes nothing.'),
  reviveDeleted: flag.describe('With at: also brings back what users deleted after that time.'),
  backup: plainText(100).optional().describe('Starts from this backup instead of the newest whole one.'),
  skipGaps: flag.describe('Goes on although journal entries are missing.'),
});

function checked(input: z.infer<typeof request>) {
  if (input.at && input.at > new Date()) throw badField('at', 'at: must not be in the future');
  if (input.reviveDeleted && !input.at)
    throw badField('reviveDeleted', 'reviveDeleted: needs a time to go back to');
  return input;
}

const permission = 'deployment:manage';

export const restores = router({
  preview: inDeployment({
    permission,
    route: 'POST /restores/preview',
    summary: 'Check a restore and count what it would change',
  })
    .input(request)
    .output(restoreReport)
    .query(({ ctx, input }) => ctx.services.backups.preview(ctx.grant, checked(input))),

  start: inDeployment({
    permission,
    route: 'POST /restores',
    summary: 'Start a restore, behind a safety copy',
    event: 'restore.run',
  })
    .input(request.extend({ confirm: z.string().describe('The tenant\'s slug, or "everything".') }))
    .output(jobOutput)
    .mutation(async ({ ctx, input: { confirm, ...input } }) => {
      requireTyped(confirm, input.tenant ?? 'everything');
      return presentJob((await ctx.services.backups.restore(ctx.grant, checked(input))).job);
    }),

  undo: inDeployment({
    permission,
    route: 'POST /restores/{id}/undo',
    summary: 'Start undoing the latest restore. What users did since then stays',
    event: 'restore.undo',
  })
    .input(byId)
    .output(jobOutput)
    .mutation(async ({ ctx, input }) =>
      presentJob((await ctx.services.backups.undo(ctx.grant, input.id)).job),
    ),
});
