import { z } from 'zod';
import { plainText } from '@/server/core/names';
import { inDeployment, router } from '@/server/routers/operation';
import { httpUrl } from '@/server/routers/schemas';

const provider = z.enum(['local', 'ollama', 'openai']);
const model = z.object({ provider, model: z.string(), host: z.string().nullable() });
const status = z.object({
  active: model,
  next: model.extend({ done: z.int(), total: z.int(), error: z.string().nullable() }).nullable(),
});

const permission = 'deployment:manage';

export const embedding = router({
  status: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /embedding',
    summary: 'Show the embedding model, and how far a change has come',
  })
    .output(status)
    .query(({ ctx }) => ctx.services.modelChange.status()),

  change: inDeployment({
    permission,
    route: 'POST /embedding/change',
    summary:
      "Embed everything with another model in the background, then switch to it. It shows in every tenant's audit log",
    event: 'model.change',
  })
    .input(
      z.object({
        provider,
        model: plainText(500).describe('For local, a folder on the server.'),
        url: httpUrl.optional(),
        key: z.string().max(2000).optional(),
      }),
    )
    .output(status)
    .mutation(({ ctx: { services, grant }, input }) =>
      services.modelChange.change(grant, input).then(services.modelChange.status),
    ),

  cancel: inDeployment({
    permission,
    route: 'DELETE /embedding/change',
    summary: 'Stop a change, and keep the present model',
    event: 'model.cancel',
  })
    .output(status)
    .mutation(({ ctx: { services, grant } }) =>
      services.modelChange.cancel(grant).then(services.modelChange.status),
    ),
});
