import { z } from 'zod';
import { SUMMARY_CATEGORIES, summaryKind } from '@/server/core/memory';
import { plainText } from '@/server/core/names';
import { summaryFields } from '@/server/memory/summary-fields';
import { inOwnTenant, router } from '@/server/routers/operation';
import {
  hitsOf,
  inScope,
  memoryTool,
  NOTICE,
  noticeOutput,
  offsetWindow,
  presentHits,
  presentSummary,
  recallInput,
  sessionId,
  stampFields,
  summaryOutput,
  warnings,
} from './schemas';

const category = z.enum(SUMMARY_CATEGORIES).optional();

export const summaries = router({
  save: inOwnTenant({
    permission: 'memory:write',
    route: 'POST /summaries',
    summary: "Save a session's summary, in place of any earlier one",
    event: 'memory.summarise',
    tool: memoryTool(
      'save_session_summary',
      'Saves what a session was about, in place of any earlier summary of it. Scores run from 0 to 100.',
    ),
  })
    .input(summaryFields.extend({ sessionId, ...stampFields }))
    .output(summaryOutput.extend({ warnings }))
    .mutation(async ({ ctx, input }) => {
      const { scope, row, warnings } = await ctx.services.memory.summarise(ctx.grant, input);
      return { ...presentSummary({ ...row, scopeId: scope.id, visibility: scope.visibility }), warnings };
    }),

  list: inOwnTenant({
    permission: 'memory:read',
    route: 'GET /summaries',
    summary: 'List summaries, newest first',
    tool: memoryTool('get_all_summaries', 'Lists session summaries, newest first.'),
  })
    .input(
      z.object({
        category,
        agentIdentity: plainText(300).optional(),
        sessionId: sessionId.optional(),
        ...inScope,
        ...offsetWindow(50),
      }),
    )
    .output(noticeOutput.extend({ count: z.int(), total: z.int(), summaries: z.array(summaryOutput) }))
    .query(async ({ ctx, input }) => {
      const { rows, total } = await (await ctx.services.store.memories(ctx.grant, input.scope)).summaries(
        input,
        input,
      );
      return { ...NOTICE, count: rows.length, total, summaries: rows.map(presentSummary) };
    }),

  search: inOwnTenant({
    permission: 'memory:read',
    route: 'POST /summaries/search',
    summary: 'Search summaries',
    tool: memoryTool('query_summaries', 'Finds past sessions by their summaries.'),
  })
    .input(recallInput.extend({ category }))
    .output(hitsOf(summaryOutput))
    .query(async ({ ctx, input: { query, nResults: limit, category, memorySharing } }) => {
      const kinds = (category ? [category] : SUMMARY_CATEGORIES).map(summaryKind);
      return presentHits(
        query,
        await ctx.services.memory.recall(ctx.grant, {
          query,
          limit,
          kinds,
          ownOnly: memorySharing === 'private',
        }),
        presentSummary,
      );
    }),
});
