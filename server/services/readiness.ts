import { withDeadline } from '@/server/core/deadline';
import { freeBytes, LEAST_FREE_BYTES } from '@/server/core/free-space';
import { log } from '@/server/core/log';
import type { Dependency } from '@/server/core/outage';
import type { Parts } from './parts';

const FRESH_MS = 1000;
const DEADLINE_MS = 3000;

/** Asks a dependency at most once a second, however many ask about it. */
function watched(dependency: Dependency, check: () => Promise<boolean>) {
  let isUp = true;
  let checkedAt = Number.NEGATIVE_INFINITY;
  let checking: Promise<void> | undefined;

  function note(works: boolean, err?: unknown) {
    if (works && !isUp) log.info({ dependency }, 'A dependency works again');
    if (!works && isUp) log.warn({ dependency, err }, 'A dependency does not work');
    isUp = works;
    checkedAt = performance.now();
    checking = undefined;
  }

  async function now() {
    if (performance.now() - checkedAt >= FRESH_MS)
      checking ??= withDeadline(DEADLINE_MS, check).then(note, (error) => note(false, error));
    await checking;
    return isUp;
  }

  function lastKnown() {
    void now();
    return isUp;
  }

  return { now, lastKnown };
}

/** Says whether this process should be sent requests, and which of its dependencies work. */
export function createReadiness({ settings, store, vectors, embedder, backups }: Parts) {
  const database = watched('database', () => store.ping().then(() => true));
  const disk = watched('disk', async () => (await freeBytes(settings.home)) >= LEAST_FREE_BYTES);
  const chroma = watched('chroma', () => vectors.isUp());
  const withoutAsking = () => ({
    embedder: embedder.fault() === null,
    backup_target: !backups.shipping.failure(),
  });

  return {
    /**
     * Only what stops all useful work takes a process out of service. So does a replica's own full disk, which the
     * others do not share. Nothing waits for Chroma here: it may have stalled, and the probe has a timeout too.
     */
    async status(): Promise<'ready' | 'degraded' | 'not ready'> {
      const [hasDatabase, hasRoom] = await Promise.all([database.now(), disk.now()]);
      if (!hasDatabase || (!hasRoom && settings.postgresUrl)) return 'not ready';
      const rest = [hasRoom, chroma.lastKnown(), ...Object.values(withoutAsking())];
      return rest.every(Boolean) ? 'ready' : 'degraded';
    },

    async dependencies(): Promise<Record<Dependency, boolean>> {
      const [hasDatabase, hasRoom, hasChroma] = await Promise.all([database.now(), disk.now(), chroma.now()]);
      return { database: hasDatabase, disk: hasRoom, chroma: hasChroma, ...withoutAsking() };
    },
  };
}

export type Readiness = ReturnType<typeof createReadiness>;
