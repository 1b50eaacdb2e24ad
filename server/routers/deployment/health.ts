import { z } from 'zod';
import { VERSION } from '@/server/core/package-files';
import { inDeployment } from '@/server/routers/operation';
import { instant } from '@/server/routers/schemas';

export const health = inDeployment({
  permission: 'self',
  route: 'GET /health',
  summary: 'Show which parts of the server work',
  tool: {
    name: 'healthcheck',
    description: 'Says whether the server is healthy, and which parts are not.',
    services: ['kb', 'mc'],
  },
})
  .output(
    z.object({
      status: z.enum(['healthy', 'degraded']),
      timestamp: instant,
      database: z.object({ connected: z.boolean(), vectorIndex: z.boolean() }),
      features: z.object({ embedding: z.boolean(), keywordSearch: z.boolean() }),
      details: z.array(z.string()),
      version: z.string(),
      uptime: z.number().describe('Seconds.'),
    }),
  )
  .query(async ({ ctx: { services } }) => {
    const vectorIndex = await services.vectors.isUp();
    const embedderFault = services.embedder.fault();
    const details = [vectorIndex ? null : 'The vector index is not answering.', embedderFault].filter(
      (line) => line !== null,
    );
    return {
      status: details.length > 0 ? 'degraded' : 'healthy',
      timestamp: new Date(),
      // The caller's credential has just been read from the database, which is all that keyword search needs.
      database: { connected: true, vectorIndex },
      features: { embedding: embedderFault === null, keywordSearch: true },
      details,
      version: VERSION,
      uptime: Math.round(process.uptime()),
    };
  });
