import type { TenantGrant } from '@/server/core/grant';
import { MINUTE_MS } from '@/server/core/time';
import type { KeywordIndex } from '@/server/indexes/keyword-index';
import type { Store } from '@/server/store/store';

interface Parts {
  store: Store;
  keywords: KeywordIndex;
  backgroundGrant(tenantId: string): TenantGrant;
}

/**
 * Follows what other replicas write, so that a search seldom has to catch up first,
 * and so that what they delete or erase leaves this replica's disk too.
 */
export function keywordKeeper({ store, keywords, backgroundGrant }: Parts) {
  let followed = new Map<string, string>();
  let last = { totals: '', at: -Infinity };

  return async function follow(stopping: AbortSignal) {
    const now = { totals: JSON.stringify(await store.indexingOverview.totals()), at: performance.now() };
    // Changes can cancel out in the totals, so they are not believed for long.
    if (now.totals === last.totals && now.at - last.at < MINUTE_MS) return;
    // Files first: one that is made after the scopes have been read is not an orphan.
    const onDisk = keywords.scopeIdsOnDisk();
    const scopes = await store.indexingOverview.versions();
    const latest = new Map(scopes.map(({ id, epoch, version }) => [id, `${epoch} ${version}`]));
    for (const id of onDisk) if (!latest.has(id)) await keywords.drop({ id });
    for (const { id, tenantId } of scopes.filter(({ id }) => followed.get(id) !== latest.get(id))) {
      const scope = await store.upkeep(backgroundGrant(tenantId)).scope(id);
      if (stopping.aborted) return;
      if (scope?.version) await keywords.catchUp(scope);
    }
    followed = latest;
    last = now;
  };
}
