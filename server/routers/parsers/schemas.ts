import { z } from 'zod';
import { PARSER_ORIGINS, PARSER_STATUSES } from '@/server/core/parser-package';
import { instant, pageOf } from '@/server/routers/schemas';

export const versionOutput = z.object({
  id: z.string().describe('Names this version in this API. A push names the parserId.'),
  tenantId: z.string().nullable().describe('Null when it is installed for every tenant.'),
  parserId: z.string(),
  version: z.string(),
  description: z.string().nullable(),
  patterns: z.array(z.string()),
  digest: z.string(),
  origin: z.enum(PARSER_ORIGINS),
  status: z.enum(PARSER_STATUSES),
  reason: z.string().nullable(),
  keyId: z.string().nullable(),
  submitterName: z.string(),
  createdAt: instant,
  approvedAt: instant.nullable(),
  decidedBy: z.string().nullable(),
  decidedAt: instant.nullable(),
});

export const listedOutput = versionOutput.extend({
  pauses: z.array(z.object({ tenantId: z.string(), cause: z.string(), pausedAt: instant })),
});

export const registryOutput = pageOf(listedOutput).extend({
  shipped: z.array(z.object({ parserId: z.string(), description: z.string() })),
});
