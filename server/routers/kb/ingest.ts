import { z } from 'zod';
import { LIMITS } from '@/server/core/limits';
import { pushReport } from '@/server/core/push-report';
import { envelopeSchema } from '@/server/ingest/envelope';
import { inOwnTenant } from '@/server/routers/operation';

const waitMs = z
  .int()
  .min(0)
  .max(LIMITS.pushWaitMs)
  .default(LIMITS.pushWaitMs)
  .describe('How long to wait for embedding before answering with what is still pending.');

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
  tool: {
    name: 'ingest_source_files',
    description:
      "Adds, replaces and deletes files in your tenant's knowledge base. Good entries land even when others fail: check that errors is empty.",
    services: ['kb'],
  },
})
  .input(envelopeSchema.extend({ waitMs }))
  .output(summary)
  .mutation(({ ctx, input }) => ctx.services.push(ctx.grant, input, input.waitMs));
