import { StartupError } from '@/server/core/errors';
import type { Settings } from '@/server/core/settings';
import { COMPANY } from '@/server/store/engines/locks';
import type { Store } from '@/server/store/store';

const NEEDED = 'CHROMA_URL, BULKHEAD_SECRET and BULKHEAD_BACKUP_URL';

/**
 * Replicas that differed in these would undo each other's indexing, or split the journal.
 * One that keeps any part in its own home can only run alone.
 */
export async function joinDeployment({ locks }: Store, settings: Settings) {
  const { chromaUrl, secret, backups, embedder, layout } = settings;
  const terms = {
    CHROMA_URL: chromaUrl ?? '',
    CHROMA_TENANT: settings.chroma.tenant,
    CHROMA_DATABASE: settings.chroma.database,
    BULKHEAD_BACKUP_URL: backups.url ?? '',
    BULKHEAD_INDEX_LAYOUT: layout,
    BULKHEAD_EMBED_PROVIDER: embedder.provider,
    BULKHEAD_EMBED_MODEL: embedder.model ?? '',
    BULKHEAD_EMBED_URL: embedder.url ?? '',
    // Only whether there is one, so that keys can be changed replica by replica.
    BULKHEAD_BACKUP_AGE_KEY: backups.ageKey ? 'set' : '',
    BULKHEAD_EMBED_WINDOW: String(embedder.windowTokens),
  };
  const differing = await locks.join(chromaUrl && secret && backups.url ? terms : undefined);
  if (differing.includes(COMPANY))
    throw new StartupError(
      `Another Bulkhead is using this database. Stop it, or give every replica ${NEEDED}.`,
    );
  if (differing.length > 0)
    throw new StartupError(
      `Bad setting ${differing.join(', ')}: the replicas that are running have another value. Stop them all to change it.`,
    );
}

/** Replicas take turns at starting, so that what a first start makes is made once. */
export const START_LOCK = 'a start';
