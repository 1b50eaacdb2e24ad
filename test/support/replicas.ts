import { randomBytes } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { startMockEmbedder } from './embedder';
import { newDatabases } from './engines';
import { folderWith } from './folders';

/** What the replicas of a new deployment have in common. */
export async function sharedSettings(changes = {}) {
  const [embedder, databases] = [await startMockEmbedder(), await newDatabases()];
  onTestFinished(() => Promise.all([embedder.close(), databases.drop()]));
  const settings = {
    ...embedder.settings,
    ...databases.settings,
    BULKHEAD_SECRET: randomBytes(24).toString('hex'),
    BULKHEAD_BOOTSTRAP_TOKEN: randomBytes(24).toString('hex'),
    BULKHEAD_BACKUP_URL: folderWith({}),
    BULKHEAD_WATCH_SECONDS: '1',
    ...changes,
  };
  return { embedder, settings };
}
