import { pick } from 'es-toolkit';
import type { Visibility } from '@/server/core/access';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { randomId, sha256 } from '@/server/core/ids';
import { type Interaction, memoryRow, type Summary } from '@/server/core/memory';
import { deriveStamp } from '@/server/core/stamp';
import type { KeywordIndex } from '@/server/indexes/keyword-index';
import type { Indexer } from '@/server/ingest/indexer';
import type { Search } from '@/server/search/search';
import type { Store } from '@/server/store/store';
import { type Claims, judgeMemoryClaims } from './claims';
import { withoutSecrets } from './masking';
import { summaryFields } from './summary-fields';

interface Parts {
  store: Store;
  indexer: Indexer;
  keywords: KeywordIndex;
  search: Search;
}

interface Recall {
  query: string;
  limit: number;
  kinds: string[];
  sessionId?: string | undefined;
  ownOnly: boolean;
}

/** Long enough for a memory that was saved just now to get its vector, also behind a step of a push. */
const FRESHNESS_WAIT_MS = 3000;

const INTERACTION_FIELDS = [
  'prompt',
  'thought',
  'response',
  'agent',
  'model',
  'amountToolCalls',
  'toolsUsed',
] as const;
const SUMMARY_FIELDS = summaryFields.keyof().options;

const todaysSession = ({ actor }: TenantGrant) =>
  `${new Date().toISOString().slice(0, 10)}-${actor.id.slice(-8)}`;

/** The Memory Core: the same stamp, scopes and indexes as the knowledge base, and the journal behind each answer. */
export function createMemory({ store, indexer, keywords, search }: Parts) {
  async function stampFor(grant: TenantGrant, sent: Claims & { visibility: Visibility }) {
    const stamp = deriveStamp(grant, sent.visibility);
    return { stamp, warnings: await judgeMemoryClaims(store, grant, stamp, sent) };
  }

  async function afterDeleting<Deleted extends { scopes: GrantedScope[] }>(deleted: Deleted) {
    for (const scope of deleted.scopes) {
      indexer.wake(scope);
      await keywords.catchUp(scope);
    }
    return deleted;
  }

  return {
    async add(
      grant: TenantGrant,
      sent: Interaction & Claims & { visibility: Visibility; sessionId?: string; idempotencyKey?: string },
    ) {
      const { stamp, warnings } = await stampFor(grant, sent);
      const { idempotencyKey, sessionId = todaysSession(grant) } = sent;
      const id = idempotencyKey
        ? `memory_${sha256(JSON.stringify([stamp.tenantId, stamp.originId, stamp.visibility, idempotencyKey])).slice(0, 24)}`
        : randomId('memory');
      const masked = await withoutSecrets(pick(sent, INTERACTION_FIELDS));
      const provenance = {
        sessionId,
        originId: stamp.originId,
        originName: stamp.originAgentIdentity,
        at: new Date(),
      };
      const { scope, row } = await store
        .memoryWriter(grant)
        .add(stamp.visibility, memoryRow(id, masked.fields, provenance));
      indexer.wake(scope);
      return { row, visibility: scope.visibility, warnings: [...warnings, ...masked.warnings] };
    },

    async summarise(
      grant: TenantGrant,
      sent: Omit<Summary, 'memoryCount'> & Claims & { visibility: Visibility; sessionId: string },
    ) {
      const { stamp, warnings } = await stampFor(grant, sent);
      const masked = await withoutSecrets(pick(sent, SUMMARY_FIELDS));
      const saved = await store.memoryWriter(grant).summarise(stamp, sent.sessionId, masked.fields);
      indexer.wake(saved.scope);
      return { ...saved, warnings: [...warnings, ...masked.warnings] };
    },

    purgeSession: (grant: TenantGrant, sessionId: string, scopeId?: string) =>
      store.memoryWriter(grant).purgeSession(sessionId, scopeId).then(afterDeleting),

    remove: (grant: TenantGrant, id: string, scopeId?: string) =>
      store.memoryWriter(grant).remove(id, scopeId).then(afterDeleting),

    async recall(grant: TenantGrant, { query, limit, kinds, sessionId, ownOnly }: Recall) {
      const onlyIn = ({ ownerId }: GrantedScope) => !ownOnly || ownerId === grant.actor.id;
      const { scopes } = await store.chunks(grant, 'memory', onlyIn);
      await Promise.all(
        scopes.map((scope) =>
          indexer.waitFor(scope, { from: scope.version, to: scope.version }, FRESHNESS_WAIT_MS),
        ),
      );
      const repos = sessionId ? [sessionId] : undefined;
      const { results, degradedReason } = await search(grant, {
        query,
        limit,
        mode: 'hybrid',
        substrate: 'memory',
        onlyIn,
        kinds,
        repos,
      });
      // A search that fell back to keywords has scores with no upper bound.
      const scale = Math.max(1, results[0]?.score ?? 1);
      const hits = results.map((row) => ({ row, distance: 1 - row.score / scale }));
      return { hits, degradedReason };
    },
  };
}
