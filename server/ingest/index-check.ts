import { uniq } from 'es-toolkit';
import type { Substrate } from '@/server/core/access';
import { keyOfChunk } from '@/server/core/chunk';
import type { TenantGrant } from '@/server/core/grant';
import type { VectorIndex } from '@/server/indexes/vector-index';
import type { Store } from '@/server/store/store';

const EXAMPLES = 20;

/** Compares Chroma's records with the stamps in SQL, both ways. No indexing step may run meanwhile. */
export async function checkIndex(
  grant: TenantGrant,
  only: Substrate | undefined,
  { store, vectors }: { store: Store; vectors: VectorIndex },
) {
  const result = { records: 0, falseStamps: 0, missing: 0, examples: [] as string[] };
  function note(fault: 'falseStamps' | 'missing', id: string) {
    result[fault] += 1;
    if (result.examples.length < EXAMPLES) result.examples.push(id);
  }

  for (const scope of await store.upkeep(grant).scopes()) {
    if (only && scope.substrate !== only) continue;
    const backlog = store.backlog(scope);
    const held = new Set<number>();
    for await (const page of vectors.records(scope)) {
      const stamps = await backlog.stamps(uniq(page.flatMap(({ ref }) => ref?.seq ?? [])));
      for (const { id, ref, stamp } of page) {
        result.records += 1;
        const isOwn =
          ref?.scopeId === scope.id &&
          stamp.tenantId === scope.tenantId &&
          stamp.visibility === scope.visibility;
        const row = isOwn ? stamps.get(ref.seq) : undefined;
        if (row === null) continue;
        if (row && row.repoSlug === stamp.repoSlug && row.originName === stamp.originAgentIdentity)
          held.add(row.seq);
        // Not its id: a misplaced record's may name another tenant's scope.
        else note('falseStamps', ref?.scopeId === scope.id ? id : `a stray record in ${scope.id}`);
      }
    }
    for (const seq of await backlog.indexed())
      if (!held.has(seq)) note('missing', keyOfChunk({ scopeId: scope.id, seq }));
  }
  return result;
}
