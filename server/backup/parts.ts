import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import type { Settings } from '@/server/core/settings';
import type { Indexer } from '@/server/ingest/indexer';
import type { Store } from '@/server/store/store';
import type { Vault } from './vault';

export interface BackupParts {
  settings: Settings;
  store: Store;
  indexer: Indexer;
  vault: Vault;
  /** Empties the server's own Chroma and queues every scope again. False when Chroma is someone else's. */
  wipeChroma(): Promise<boolean>;
  backgroundGrant(tenantId: string): TenantGrant;
  systemGrant(event: string): DeploymentGrant;
}
