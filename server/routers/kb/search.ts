import { z } from 'zod';
import { LANGUAGES } from '@/server/core/languages';
import { LIMITS } from '@/server/core/limits';
import { plainText, queryText, repoSlug, sourcePath } from '@/server/core/names';
import { inOwnTenant, optionalTenant } from '@/server/routers/operation';
import { excerpts } from '@/server/search/excerpt';
import { SEARCH_MODES } from '@/server/search/search';
import { chunkOutput, presentChunk } from './chunk';

const folderOrFile = sourcePath
  .refine((path) => !path.includes('*'), 'must be a folder or a file, without wildcards')
  .overwrite((path) => path.replace(/^\.\/|\/$/g, ''))
  .min(1, 'must name a folder or a file');

export const search = inOwnTenant({
  permission: 'kb:read',
  route: 'POST /search',
  summary: 'Search the knowledge base',
  tool: {
    name: 'search',
    description:
      "Finds passages in your tenant's repositories and the shared ones, and returns their text, path and lines. Start here. Ask a plain question, or give an error message as it was printed. A name alone (parseUrl, Tide.height) puts its definition first, and a file's name or path puts that file first.",
    services: ['kb'],
  },
})
  .input(
    // Strict, because a misnamed filter would otherwise give unfiltered results.
    z.strictObject({
      ...optionalTenant.shape,
      query: queryText,
      limit: z.int().min(1).max(LIMITS.searchResults).default(10),
      mode: z
        .enum(SEARCH_MODES)
        .default('hybrid')
        .describe('hybrid weighs both meaning (vector) and words (keyword).'),
      repos: z.array(repoSlug).max(LIMITS.reposPerPush).optional().describe('Search these repos only.'),
      paths: z
        .array(folderOrFile)
        .max(20)
        .optional()
        .describe('Search these folders or files only, such as src/auth. No wildcards.'),
      languages: z
        .array(z.enum(LANGUAGES))
        .max(LANGUAGES.length)
        .optional()
        .describe('Search files of these languages only.'),
      kinds: z
        .array(plainText(100))
        .max(20)
        .optional()
        .describe('Return chunks of these kinds only, such as function, method, class or doc-section.'),
    }),
  )
  .output(
    z.object({
      results: z.array(
        chunkOutput.extend({
          score: z.number().describe('Compares within one answer only.'),
          matches: z.array(z.string()).describe("The words of the content that match the query's."),
          truncated: z
            .boolean()
            .describe('The content is part of a long record; get_document_by_id has it all.'),
        }),
      ),
      degraded: z.boolean(),
      degradedReason: z.string().nullable(),
    }),
  )
  .query(async ({ ctx, input }) => {
    const { results, degradedReason } = await ctx.services.search(ctx.grant, input);
    return {
      results: excerpts(results, input.query).map(presentChunk),
      degraded: degradedReason !== null,
      degradedReason,
    };
  });
