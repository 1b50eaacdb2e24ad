import { z } from 'zod';
import { VISIBILITIES } from '@/server/core/access';
import { Refusal } from '@/server/core/errors';
import { LIMITS } from '@/server/core/limits';
import { MEMORY_KIND, readSummary } from '@/server/core/memory';
import { plainText } from '@/server/core/names';
import { inOwnTenant, router } from '@/server/routers/operation';
import { instant, paged, pageOf } from '@/server/routers/schemas';
import {
  hitsOf,
  inScope,
  memoryOutput,
  memoryTool,
  NOTICE,
  noticeOutput,
  offsetWindow,
  presentHits,
  presentMemory,
  recallInput,
  sessionId,
  stampFields,
  warnings,
} from './schemas';

const text = z.string().regex(/[^\s\0]/, 'must not be blank');
const deleted = z.object({ deletedMemories: z.int(), deletedSummaries: z.int() });
const owner = z.object({
  scope: z.string(),
  visibility: z.enum(VISIBILITIES),
  owner: z.object({ id: z.string(), name: z.string() }).nullable(),
});

export const memories = router({
  add: inOwnTenant({
    permission: 'memory:write',
    route: 'POST /memories',
    summary: 'Save a memory',
    event: 'memory.add',
    tool: memoryTool(
      'add_memory',
      'Saves one turn of your work, so that you can find it in any later session. Once this answers, the memory is safe on disk. Keys and tokens in it are masked.',
    ),
  })
    .input(
      z.object({
        prompt: text.describe('What you were asked.'),
        thought: text.describe('How you reasoned.'),
        response: text.describe('What you answered or did.'),
        sessionId: sessionId
          .optional()
          .describe('Groups memories. The default is one session for each identity and UTC day.'),
        idempotencyKey: plainText(200).optional().describe('A retry with the same key is stored once.'),
        agent: z.string().max(200).optional(),
        model: z.string().max(200).optional(),
        amountToolCalls: z.int().min(0).optional(),
        toolsUsed: z.array(z.string().max(200)).max(1000).optional(),
        ...stampFields,
      }),
    )
    .output(
      z.object({
        id: z.string(),
        sessionId: z.string(),
        timestamp: instant,
        visibility: z.enum(VISIBILITIES),
        message: z.string(),
        mailbox: z.null(),
        warnings,
      }),
    )
    .mutation(async ({ ctx, input }) => {
      if (input.prompt.length + input.thought.length + input.response.length > LIMITS.memoryCharacters) {
        throw new Refusal(
          'PAYLOAD_TOO_LARGE',
          `A memory holds at most ${LIMITS.memoryCharacters.toLocaleString('en')} characters. Save it in parts.`,
        );
      }
      const { row, ...saved } = await ctx.services.memory.add(ctx.grant, input);
      return {
        ...saved,
        id: row.id,
        sessionId: row.repoSlug,
        timestamp: row.ingestedAt,
        message: 'The memory is saved.',
        mailbox: null,
      };
    }),

  ofSession: inOwnTenant({
    permission: 'memory:read',
    route: 'GET /memories',
    summary: "List a session's memories, oldest first",
    tool: memoryTool('get_session_memories', 'Lists the memories of one session, oldest first.'),
  })
    .input(z.object({ sessionId, ...inScope, ...offsetWindow(100) }))
    .output(
      noticeOutput.extend({
        sessionId: z.string(),
        count: z.int(),
        total: z.int(),
        memories: z.array(memoryOutput),
      }),
    )
    .query(async ({ ctx, input }) => {
      const { rows, total } = await (await ctx.services.store.memories(ctx.grant, input.scope)).ofSession(
        input.sessionId,
        input,
      );
      return {
        ...NOTICE,
        sessionId: input.sessionId,
        count: rows.length,
        total,
        memories: rows.map(presentMemory),
      };
    }),

  search: inOwnTenant({
    permission: 'memory:read',
    route: 'POST /memories/search',
    summary: 'Search memories',
    tool: memoryTool(
      'query_raw_memories',
      "Finds your memories, and your team's, by meaning and by exact words.",
    ),
  })
    .input(recallInput.extend({ sessionId: sessionId.optional() }))
    .output(hitsOf(memoryOutput))
    .query(async ({ ctx, input: { query, nResults: limit, sessionId, memorySharing } }) => {
      const found = await ctx.services.memory.recall(ctx.grant, {
        query,
        limit,
        sessionId,
        kinds: [MEMORY_KIND],
        ownOnly: memorySharing === 'private',
      });
      return presentHits(query, found, presentMemory);
    }),

  sessions: inOwnTenant({
    permission: 'memory:read',
    route: 'GET /memory-sessions',
    summary: 'List sessions, latest first',
  })
    .input(z.object({ ...inScope, ...paged() }))
    .output(
      pageOf(
        z.object({
          sessionId: z.string(),
          scope: z.string(),
          memoryCount: z.int(),
          lastAt: instant,
          title: z.string().nullable().describe('Of its summary.'),
        }),
      ).extend({
        owners: z.array(owner).describe('Every scope that the caller reads.'),
      }),
    )
    .query(async ({ ctx: { services, grant }, input }) => {
      const { items, nextCursor } = await (await services.store.memories(grant, input.scope)).sessions(input);
      return {
        items: items.map(({ id, scopeId, summary, ...counts }) => ({
          ...counts,
          sessionId: id,
          scope: scopeId,
          title: summary ? readSummary(summary).title : null,
        })),
        nextCursor,
        owners: await (await services.store.memories(grant)).owners(),
      };
    }),

  purgeSession: inOwnTenant({
    permission: 'memory:write',
    route: 'DELETE /memory-sessions',
    summary: "Delete a session's memories and summary",
    event: 'memory.purge',
    tool: memoryTool(
      'purge_session',
      "Deletes the memories and the summary that you wrote in one session. Others' stay.",
    ),
  })
    .input(z.object({ sessionId, ...inScope }))
    .output(deleted.extend({ success: z.literal(true), message: z.string() }))
    .mutation(async ({ ctx, input }) => {
      const counts = await ctx.services.memory.purgeSession(ctx.grant, input.sessionId, input.scope);
      return {
        ...counts,
        success: true,
        message: `Deleted memories: ${counts.deletedMemories}. Deleted summaries: ${counts.deletedSummaries}.`,
      };
    }),

  remove: inOwnTenant({
    permission: 'memory:write',
    route: 'DELETE /memories',
    summary: 'Delete one memory or summary',
    event: 'memory.delete',
  })
    .input(z.object({ id: plainText(300), ...inScope }))
    .output(deleted)
    .mutation(({ ctx, input }) => ctx.services.memory.remove(ctx.grant, input.id, input.scope)),
});
