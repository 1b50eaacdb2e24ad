import { z } from 'zod';
import { inOwnTenant } from '@/server/routers/operation';
import { instant } from '@/server/routers/schemas';
import type { PushLog } from '@/server/store/pushes';

type Push = Awaited<ReturnType<PushLog['get']>>;

const runOutput = z.object({
  status: z.enum(['idle', 'running', 'completed', 'completed_with_errors', 'failed']),
  active: z.boolean(),
  phase: z.enum(['idle', 'storing', 'embedding', 'done']),
  stalled: z.boolean(),
  startedAt: instant.nullable(),
  updatedAt: instant.nullable(),
  completedAt: instant.nullable(),
  durationMs: z.int(),
  totalSources: z.int(),
  seenSources: z.int(),
  totalChunks: z.int(),
  embeddedChunks: z.int(),
  skippedChunks: z.int(),
  remaining: z.int(),
  deletedRows: z.int(),
  errorCount: z.int(),
});

const IDLE: z.input<typeof runOutput> = {
  status: 'idle',
  active: false,
  phase: 'idle',
  stalled: false,
  startedAt: null,
  updatedAt: null,
  completedAt: null,
  durationMs: 0,
  totalSources: 0,
  seenSources: 0,
  totalChunks: 0,
  embeddedChunks: 0,
  skippedChunks: 0,
  remaining: 0,
  deletedRows: 0,
  errorCount: 0,
};

const isActive = ({ status, pending }: Push) => status === 'running' || pending > 0;

function asRun(push: Push, stalled: boolean): z.input<typeof runOutput> {
  const active = isActive(push);
  const completedAt = active ? null : push.completedAt;
  return {
    status: active ? 'running' : push.status,
    active,
    phase: !active ? 'done' : push.seenFiles < push.totalFiles ? 'storing' : 'embedding',
    stalled,
    startedAt: push.startedAt,
    updatedAt: push.updatedAt,
    completedAt,
    durationMs: +(completedAt ?? new Date()) - +push.startedAt,
    totalSources: push.totalFiles,
    seenSources: push.seenFiles,
    totalChunks: push.ingested,
    embeddedChunks: Math.max(0, push.ingested - push.pending),
    skippedChunks: push.skippedOversized,
    remaining: push.pending,
    deletedRows: push.deleted,
    errorCount: push.errorCount,
  };
}

const RECENT_PUSHES = 25;

export const ingestionProgress = inOwnTenant({
  permission: 'kb:progress',
  route: 'GET /ingestion-progress',
  summary: 'Show the push that is under way, or the last one',
  tool: {
    name: 'get_ingestion_progress',
    description: "Shows how far your tenant's current push has come, or how the last one ended.",
    services: ['kb'],
  },
})
  .input(z.object({ staleAfterMs: z.int().min(0).default(60_000) }))
  .output(runOutput.extend({ lastRunSummary: runOutput.nullable().optional() }))
  .query(async ({ ctx, input }) => {
    const history = ctx.services.store.pushes(ctx.grant);
    const { items } = await history.list({ limit: RECENT_PUSHES });
    const current = items.find(isActive);
    if (!current) return { ...IDLE, lastRunSummary: items[0] ? asRun(items[0], false) : null };
    const { stoppedBecause, failed } = await history.indexing();
    const isSilent = current.status === 'running' && Date.now() - +current.updatedAt > input.staleAfterMs;
    return asRun(current, isSilent || stoppedBecause !== null || failed > 0);
  });
