import { z } from 'zod';
import { listUpToFault } from './names';
import { count, FORMAT_VERSION, key, pathKey, REGISTRY_TABLES, repoKey } from './rows';

const fields = z.record(z.string(), z.unknown());
const table = z.enum(REGISTRY_TABLES);
const inScope = z.object({ ownerId: key });

/** Which memories of a scope. An empty match is all of them. */
const memoryMatch = z.object({
  ids: listUpToFault(key).optional(),
  sessionId: repoKey.optional(),
  originId: key.optional(),
});
export type MemoryMatch = z.infer<typeof memoryMatch>;

const operation = z.discriminatedUnion('op', [
  z.object({ op: z.literal('put'), table, row: fields }),
  z.object({ op: z.literal('remove'), table, key: fields }),
  inScope.extend({ op: z.literal('memories.put'), rows: listUpToFault(fields) }),
  inScope.extend({ op: z.literal('memories.delete'), match: memoryMatch }),
  inScope.extend({ op: z.literal('memories.move'), heirId: key, renamed: listUpToFault(repoKey) }),
  // The knowledge base is a cache, so its text is not journalled: only what a restore must not bring back,
  // and how large each repo should be. Null paths are the whole repo; null chunks, a deleted repo.
  inScope.extend({
    op: z.literal('files.drop'),
    repoSlug: repoKey,
    paths: listUpToFault(pathKey).nullable(),
  }),
  inScope.extend({ op: z.literal('repo.size'), repoSlug: repoKey, chunks: count.nullable() }),
]);
export type Operation = z.infer<typeof operation>;

/** What one transaction did to one tenant, or to the deployment. */
export const journalEntry = z.object({
  version: z.literal(FORMAT_VERSION),
  seq: count,
  at: z.iso.datetime(),
  /** The restore or import that made it; absent when a user did. */
  job: z.string().optional(),
  /** How many chunks the tenant holds afterwards. */
  kb: count,
  memory: count,
  operations: listUpToFault(operation),
});
export type JournalEntry = z.infer<typeof journalEntry>;
export type JournalHead = Pick<JournalEntry, 'seq' | 'kb' | 'memory'>;
