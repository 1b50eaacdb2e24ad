import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { Settings } from '@/server/core/settings';
import { DAY_MS } from '@/server/core/time';
import { backupIdAt } from './archive';
import { chooseBases } from './bases';
import { segmentsOf } from './journal-reader';
import type { Manifest, Part } from './manifest';
import type { Vault } from './vault';

type Keep = Settings['backups']['keepDays'];

/**
 * The parts that are past their time. What a restore would start from, now or at the oldest time that is still
 * kept, always stays. So a backup taken after a loss never pushes out the whole one before it.
 */
export function expiredParts(manifests: Manifest[], keepDays: Keep, now: Date): Set<Part> {
  const cutOff = (name: Part['name']) => new Date(+now - keepDays[name === 'kb' ? 'kb' : 'memory'] * DAY_MS);
  const streams = new Set(manifests.flatMap(({ parts }) => parts.map(({ stream }) => stream)));
  const needed = new Set(
    [...streams].flatMap((stream) => {
      const { registry, memory } = chooseBases(manifests, stream, cutOff('memory'), false);
      return [...Object.values(chooseBases(manifests, stream, undefined, false)), registry, memory].map(
        (base) => base?.part,
      );
    }),
  );
  return new Set(
    manifests.flatMap(({ createdAt, parts }) =>
      parts.filter((part) => new Date(createdAt) < cutOff(part.name) && !needed.has(part)),
    ),
  );
}

/** The last entry that no kept backup needs. Until a whole backup is older than the retention, that is none. */
export function journalPrunableUpTo(manifests: Manifest[], stream: string, keepDays: Keep, now: Date) {
  const old = manifests.filter(
    ({ createdAt }) => new Date(createdAt) < new Date(+now - keepDays.memory * DAY_MS),
  );
  const { registry, memory } = chooseBases(old, stream, undefined, false);
  if (!(stream === DEPLOYMENT_CHAIN ? registry : memory)) return 0;
  return Math.min(
    ...manifests.flatMap(({ parts }) =>
      parts.filter((part) => part.stream === stream).map(({ ledger }) => ledger.seq),
    ),
  );
}

/** Run after a backup has been verified. Exports, and backups that cannot be read, are left to the operator. */
export async function applyRetention({ archive, journal }: Vault, keepDays: Keep) {
  const now = new Date();
  const listed = await archive.list();
  const manifests = listed.flatMap(({ manifest }) =>
    manifest && manifest.kind !== 'export' ? [manifest] : [],
  );
  const expired = expiredParts(manifests, keepDays, now);
  for (const manifest of manifests)
    await archive.dropParts(
      manifest,
      manifest.parts.filter((part) => expired.has(part)),
    );
  for (const backup of listed) {
    const isOld = backup.id < backupIdAt(new Date(+now - keepDays.memory * DAY_MS));
    if (!backup.manifest && backup.isUnfinished && isOld) await archive.target.remove(backup.id);
  }

  const kept = manifests.map((manifest) => ({
    ...manifest,
    parts: manifest.parts.filter((part) => !expired.has(part)),
  }));
  for (const stream of await journal.streams()) {
    const upTo = journalPrunableUpTo(kept, stream, keepDays, now);
    for (const place of upTo > 0 ? journal.places : []) {
      for (const { key, lastSeq } of await segmentsOf(place, stream))
        if (lastSeq <= upTo) await place.target.remove(key);
    }
  }
}
