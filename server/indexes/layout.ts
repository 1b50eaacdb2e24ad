import type { Where } from 'chromadb';
import type { GrantedScope } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import type { Settings } from '@/server/core/settings';

export interface Placement {
  collection: string;
  /** What tells the scope's records from the others in the collection. */
  conditions: Where[];
}

/** Where a scope's vectors live. The model is part of the name, so two models' vectors never mix. */
export function place(layout: Settings['layout'], model: string, scope: GrantedScope): Placement {
  const prefix = `bulkhead-kb-${sha256(model).slice(0, 12)}`;
  return layout === 'partitioned'
    ? { collection: `${prefix}-${scope.id}`, conditions: [] }
    : { collection: `${prefix}-shared`, conditions: [{ tenantId: scope.tenantId }, { scopeId: scope.id }] };
}

/** Chroma wants no `where` for no condition, and `$and` only for two or more. */
export const allOf = (conditions: Where[]) => (conditions.length > 1 ? { $and: conditions } : conditions[0]);
