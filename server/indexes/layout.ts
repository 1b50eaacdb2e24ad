import type { Where } from 'chromadb';
import type { GrantedScope } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import type { Settings } from '@/server/core/settings';

/** Raise it when records' metadata changes: collections are then made again. */
const FORMAT = 2;

/** Where a scope's vectors live. The model is part of the name, so two models' vectors never mix. */
export const collectionName = (layout: Settings['layout'], model: string, scope: GrantedScope) =>
  `bulkhead-${scope.substrate}-${sha256(`${FORMAT} ${model}`).slice(0, 12)}-${layout === 'partitioned' ? scope.id : 'shared'}`;

/** Any of Bulkhead's collections but the partition of a scope that exists. */
export const mayHoldStrays = (collection: string, liveScopeIds: Set<string>) =>
  collection.startsWith('bulkhead-') && !liveScopeIds.has(collection.split('-').at(-1) ?? '');

/** What tells the scope's records from the others in a collection. Its own partition needs nothing. */
export const conditionsIn = (collection: string, scope: GrantedScope): Where[] =>
  collection.endsWith(scope.id) ? [] : [{ tenantId: scope.tenantId }, { scopeId: scope.id }];

/** Chroma wants no `where` for no condition, and `$and` only for two or more. */
export const allOf = (conditions: Where[]) => (conditions.length > 1 ? { $and: conditions } : conditions[0]);
