import { z } from 'zod';
import { VISIBILITIES } from '@/server/core/access';
import { instant } from '@/server/routers/schemas';
import type { StampedChunk } from '@/server/store/chunks';

export const chunkOutput = z.object({
  id: z.string(),
  tenantId: z.string(),
  repoSlug: z.string(),
  sourcePath: z.string(),
  name: z.string(),
  kind: z.string(),
  className: z.string().nullable(),
  content: z.string(),
  lineStart: z.int().nullable(),
  lineEnd: z.int().nullable(),
  visibility: z.enum(VISIBILITIES),
  scope: z.string().describe('Tells apart repos of one name: team, private and shared.'),
  originAgentIdentity: z.string(),
  ingestedAt: instant,
});

export const presentChunk = <Chunk extends StampedChunk>(chunk: Chunk) => ({
  ...chunk,
  scope: chunk.scopeId,
  originAgentIdentity: chunk.originName,
});
