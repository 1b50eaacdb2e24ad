// The reading tools of the Neo.mjs knowledge base, in the shapes that its clients expect.
import { mapValues, omitBy } from 'es-toolkit';
import { z } from 'zod';
import { notFound } from '@/server/core/errors';
import { DOCUMENT_TYPES } from '@/server/core/facets';
import { LIMITS } from '@/server/core/limits';
import { plainText, queryText } from '@/server/core/names';
import { inOwnTenant, router } from '@/server/routers/operation';
import { byId } from '@/server/routers/schemas';
import { answerFrom, NO_MATCH } from '@/server/search/answer';
import { classHierarchy } from '@/server/search/class-hierarchy';
import type { StampedChunk } from '@/server/store/chunks';

const question = (usualLimit: number) =>
  z.object({
    query: queryText,
    type: z
      .enum(['all', ...DOCUMENT_TYPES])
      .default('all')
      .describe(
        'Follows from the path: src is code, guide is prose, and test, example and the rest are their folders.',
      ),
    limit: z.int().min(1).max(LIMITS.searchResults).default(usualLimit),
  });

const asSearch = ({ query, type, limit }: z.infer<ReturnType<typeof question>>) =>
  ({ query, limit, mode: 'hybrid', types: type === 'all' ? undefined : [type] }) as const;

const wholeScore = (score: number) => Math.round(score * 1000);

const documentOutput = z.object({
  id: z.string(),
  metadata: z.record(z.string(), z.union([z.string(), z.number()])),
  content: z.string(),
});

function asDocument(chunk: StampedChunk) {
  const { id, tenantId, repoSlug, visibility, sourcePath, kind, name, content, className } = chunk;
  const details = mapValues(JSON.parse(chunk.details), (value) =>
    typeof value === 'string' ? value : JSON.stringify(value),
  );
  const optional = {
    className,
    extends: chunk.extends,
    line_start: chunk.lineStart,
    line_end: chunk.lineEnd,
  };
  const stamp = {
    tenantId,
    repoSlug,
    visibility,
    originAgentIdentity: chunk.originName,
    tenantConfigVersion: 0,
  };
  const aliases = { source: sourcePath, type: kind, description: content, hash: id };
  const metadata = {
    ...details,
    ...optional,
    ...stamp,
    ...aliases,
    id,
    sourcePath,
    kind,
    name,
    content,
    ingestedAt: +chunk.ingestedAt,
  };
  return {
    id,
    metadata: omitBy(metadata, (value) => value === null) as Record<string, string | number>,
    content,
  };
}

const kbTool = (name: string, description: string) => ({ name, description, services: ['kb'] as const });

export const documents = router({
  query: inOwnTenant({
    permission: 'kb:read',
    route: 'POST /documents/query',
    summary: 'Rank files for a question',
    tool: kbTool(
      'query_documents',
      'Ranks file paths for a question. Use the search tool to get the text too.',
    ),
  })
    .input(question(25))
    .output(
      z.object({
        topResult: z.string().optional(),
        results: z.array(z.object({ source: z.string(), score: z.string() })).optional(),
        message: z.string().optional(),
        degradedReason: z.string().optional(),
      }),
    )
    .query(async ({ ctx, input }) => {
      const found = await ctx.services.search(ctx.grant, { ...asSearch(input), onePerFile: true });
      const results = found.results.map(({ sourcePath, score }) => ({
        source: sourcePath,
        score: String(wholeScore(score)),
      }));
      const answer = results[0] ? { topResult: results[0].source, results } : { message: NO_MATCH };
      return { ...answer, degradedReason: found.degradedReason ?? undefined };
    }),

  ask: inOwnTenant({
    permission: 'kb:read',
    route: 'POST /documents/ask',
    summary: 'Answer a question, with citations',
    tool: kbTool(
      'ask_knowledge_base',
      'Answers a question from the knowledge base, citing references as [1], [2]. Where no chat model answers, it returns the best passages and says degraded.',
    ),
  })
    .input(question(5))
    .output(
      z.object({
        answer: z.string(),
        references: z.array(z.object({ name: z.string(), source: z.string(), score: z.number() })),
        degraded: z.boolean(),
        degradedCode: z.string().optional(),
        reason: z.string().optional(),
      }),
    )
    .query(async ({ ctx, input }) => {
      const { results, degradedReason } = await ctx.services.search(ctx.grant, asSearch(input));
      const { answer, references, fault } = await answerFrom(ctx.services.chat, input.query, results);
      const reason = [fault?.reason, degradedReason].filter(Boolean).join(' ');
      return {
        answer,
        references: references.map(({ name, sourcePath, score }) => ({
          name,
          source: sourcePath,
          score: wholeScore(score),
        })),
        degraded: reason !== '',
        ...(reason && { degradedCode: fault?.code ?? 'search_degraded', reason }),
      };
    }),

  list: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /documents',
    summary: 'List chunks',
    tool: kbTool(
      'list_documents',
      'Lists stored chunks with their metadata, a page at a time. Pages are large: give a small limit, and use the search tool to find things.',
    ),
  })
    .input(
      z.object({
        limit: z.int().min(1).max(1000).default(100),
        offset: z
          .int()
          .min(0)
          .max(2 ** 30)
          .default(0),
      }),
    )
    .output(z.object({ count: z.int(), total: z.int(), documents: z.array(documentOutput) }))
    .query(async ({ ctx, input }) => {
      const { chunks, total } = await (await ctx.services.store.chunks(ctx.grant)).list(
        input.offset,
        input.limit,
      );
      return { count: chunks.length, total, documents: chunks.map(asDocument) };
    }),

  get: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /documents/{id}',
    summary: 'Read one chunk',
    tool: kbTool(
      'get_document_by_id',
      'Returns one chunk, with its metadata, by the id that a search or a list gave.',
    ),
  })
    .input(byId)
    .output(documentOutput)
    .query(async ({ ctx, input }) => {
      const chunk = await (await ctx.services.store.chunks(ctx.grant)).byId(input.id);
      if (!chunk) throw notFound('document');
      return asDocument(chunk);
    }),

  classHierarchy: inOwnTenant({
    permission: 'kb:read',
    route: 'GET /class-hierarchy',
    summary: 'Map a class and its descendants to their parents',
    tool: kbTool('get_class_hierarchy', 'Maps a class and every class that descends from it to its parent.'),
  })
    .input(z.object({ root: plainText(1000) }))
    .output(z.record(z.string(), z.string().nullable()))
    .query(async ({ ctx, input }) => {
      const hierarchy = await classHierarchy(await ctx.services.store.chunks(ctx.grant), input.root);
      return hierarchy.size > 0 ? Object.fromEntries(hierarchy) : { message: 'No class has this name.' };
    }),
});
