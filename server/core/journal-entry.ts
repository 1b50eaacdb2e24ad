import { z } from 'zod';
import { FORMAT_VERSION, REGISTRY_TABLES } from './rows';

const fields = z.record(z.string(), z.unknown());
const table = z.enum(REGISTRY_TABLES);
const inScope = z.object({ ownerId: z.string() });

/** Which memories of a scope. An empty match is all of them. */
const memoryMatch = z.object({
  ids: z.array(z.string()).optional(),
  sessionId: z.string().optional(),
  originId: z.string().optional(),
});
export type MemoryMatch = z.infer<typeof memoryMatch>;

const operation = z.discriminatedUnion('op', [
  z.object({ op: z.literal('put'), table, row: fields }),
  z.object({ op: z.literal('remove'), table, key: fields }),
  inScope.extend({ op: z.literal('memories.put'), rows: z.array(fields) }),
  inScope.extend({ op: z.literal('memories.delete'), match: memoryMatch }),
  inScope.extend({ op: z.literal('memories.move'), heirId: z.string(), renamed: z.array(z.string()) }),
  // The knowledge base is a cache, so its text is not journalled: only what a restore must not bring back,
  // and how large each repo should be. Null paths are the whole repo; null chunks, a deleted repo.
  inScope.extend({
    op: z.literal('files.drop'),
    repoSlug: z.string(),
    paths: z.array(z.string()).nullable(),
  }),
  inScope.extend({ op: z.literal('repo.size'), repoSlug: z.string(), chunks: z.int().nullable() }),
]);
export type Operation = z.infer<typeof operation>;

/** What one transaction did to one tenant, or to the deployment. */
export const journalEntry = z.object({
  version: z.literal(FORMAT_VERSION),
  seq: z.int(),
  at: z.iso.datetime(),
  /** The restore or import that made it; absent when a user did. */
  job: z.string().optional(),
  /** How many chunks the tenant holds afterwards. */
  kb: z.int(),
  memory: z.int(),
  operations: z.array(operation),
});
export type JournalEntry = z.infer<typeof journalEntry>;
export type JournalHead = Pick<JournalEntry, 'seq' | 'kb' | 'memory'>;
