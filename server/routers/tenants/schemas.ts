import { z } from 'zod';
import { SPOOF_MODES, TENANT_LABELS } from '@/server/core/access';
import { displayName } from '@/server/core/names';
import { instant } from '@/server/routers/schemas';

const quota = (largest: number) => z.int().min(1).max(largest).nullish();
const INT32 = 2 ** 31 - 1;

export const tenantSettings = z.object({
  name: displayName,
  spoofMode: z.enum(SPOOF_MODES).nullish().describe("Null follows the deployment's mode."),
  maxChunks: quota(INT32).describe('Null for no limit.'),
  maxBytes: quota(Number.MAX_SAFE_INTEGER).describe('Null for no limit.'),
  maxMemories: quota(INT32).describe('Null for no limit.'),
  requestsPerMinute: quota(INT32).describe("Null follows the deployment's limit."),
});

export const tenantSummary = z.object({
  slug: z.string(),
  name: z.string(),
  status: z.enum(['active', 'suspended', 'deleted']),
  label: z.enum(TENANT_LABELS).nullable(),
  spoofMode: z.enum(SPOOF_MODES).nullable(),
  eraseAt: instant.nullable().describe('When its grace period ends.'),
  createdAt: instant,
});

export const tenantOutput = tenantSummary.extend({
  maxChunks: z.int().nullable(),
  maxBytes: z.int().nullable(),
  maxMemories: z.int().nullable(),
  requestsPerMinute: z.int().nullable(),
  usage: z.object({ repos: z.int(), files: z.int(), chunks: z.int(), bytes: z.int(), memories: z.int() }),
});

export const activityInput = z.object({
  hours: z
    .int()
    .min(1)
    .max(31 * 24)
    .default(24),
});

export const activityOutput = z.object({
  items: z.array(z.object({ hour: instant, pushes: z.int(), searches: z.int(), spoofs: z.int() })),
});
