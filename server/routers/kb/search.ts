import { z } from 'zod';
import { LIMITS } from '@/server/core/limits';
import { plainText, queryText, repoSlug } from '@/server/core/names';
import { inOwnTenant } from '@/server/routers/operation';
import { SEARCH_MODES } from '@/server/search/search';
import { chunkOutput, presentChunk } from './chunk';

export const search = inOwnTenant({
  permission: 'kb:read',
  route: 'POST /search',
  summary: 'Search the knowledge base',
  tool: {
    name: 'search',
    description:
      "Finds passages in your tenant's repositories and the shared ones, and returns their text, path and lines. Ask a plain question, or give an identifier or an error message.",
    services: ['kb'],
  },
})
  .input(
    z.object({
      query: queryText,
      limit: z.int().min(1).max(LIMITS.searchResults).default(10),
      mode: z
        .enum(SEARCH_MODES)
        .default('hybrid')
        .describe('hybrid weighs both meaning (vector) and words (keyword).'),
      repos: z.array(repoSlug).max(LIMITS.reposPerPush).optional().describe('Search these repos only.'),
      kinds: z.array(plainText(100)).max(20).optional().describe('Return chunks of these kinds only.'),
    }),
  )
  .output(
    z.object({
      results: z.array(
        chunkOutput.extend({ score: z.number().describe('Compares within one answer only.') }),
      ),
      degraded: z.boolean(),
      degradedReason: z.string().nullable(),
    }),
  )
  .query(async ({ ctx, input }) => {
    const { results, degradedReason } = await ctx.services.search(ctx.grant, input);
    return { results: results.map(presentChunk), degraded: degradedReason !== null, degradedReason };
  });
