import type { Embedding } from '@/server/core/chunk';
import type { DeploymentGrant, GrantedScope } from '@/server/core/grant';
import { change } from './change';
import type { Database } from './database';
import type { ModelChoice } from './generated/client';
import { chunkPages } from './tables';
import { pack } from './vector-rows';

export function modelChoices(database: Database, grant: DeploymentGrant) {
  const { read, write } = database;
  return {
    get: (id: 'active' | 'next') => read.modelChoice.findUnique({ where: { id } }),
    chunkCount: () => read.chunk.count(),

    /** A remote model is sent every tenant's text, so each tenant's own log says where it goes. */
    setNext: (choice: Omit<ModelChoice, 'id'>, after: object) =>
      change(database, grant, async (sql) => {
        await sql.modelChoice.upsert({
          where: { id: 'next' },
          create: { id: 'next', ...choice },
          update: choice,
        });
        const tenants = await sql.tenant.findMany({
          where: { status: { not: 'deleted' } },
          select: { id: true },
        });
        return {
          value: undefined,
          audit: [null, ...tenants.map(({ id }) => id)].map((tenantId) => ({
            target: 'embedding model',
            tenantId,
            after,
          })),
        };
      }),

    /** The next model becomes the active one, or is given up. */
    endChange: (outcome: 'switched' | 'cancelled') =>
      change(database, grant, async (sql) => {
        const { id, ...choice } = await sql.modelChoice.delete({ where: { id: 'next' } });
        if (outcome === 'switched')
          await sql.modelChoice.upsert({
            where: { id: 'active' },
            create: { id: 'active', ...choice },
            update: choice,
          });
        return { value: undefined, audit: [{ target: 'embedding model', after: { outcome } }] };
      }),

    async dropVectorsBut(model: string) {
      for (const { id: scopeId, tenantId } of await read.scope.findMany()) {
        await write((sql) => sql.vector.deleteMany({ where: { scopeId, model: { not: model } } }), tenantId);
      }
    },
  };
}

/** Gives a scope's texts a second vector, from the next model, beside the one in use. */
export const reembedding = (
  { read, write }: Database,
  { id: scopeId, tenantId }: GrantedScope,
  model: string,
) => ({
  async *pages() {
    for await (const chunks of chunkPages(read, scopeId)) {
      const where = { scopeId, model, textHash: { in: chunks.map(({ textHash }) => textHash) } };
      const done = new Set(
        (await read.vector.findMany({ where, select: { textHash: true } })).map(({ textHash }) => textHash),
      );
      yield {
        size: chunks.length,
        lacking: chunks.filter(({ textHash }) => !done.has(textHash) && done.add(textHash)),
      };
    }
  },

  /** Skips texts that were deleted while they were being embedded. */
  save: (embeddings: Map<string, Embedding>) =>
    write(async (sql) => {
      const live = await sql.chunk.groupBy({
        by: ['textHash'],
        where: { scopeId, textHash: { in: [...embeddings.keys()] } },
      });
      await sql.vector.createMany({
        data: live.map(({ textHash }) => ({
          scopeId,
          textHash,
          model,
          ...pack(embeddings.get(textHash) ?? []),
        })),
      });
    }, tenantId),
});
