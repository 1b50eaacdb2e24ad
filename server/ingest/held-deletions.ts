import { uniq } from 'es-toolkit';
import { keyOfFile } from '@/server/core/chunk';
import type { PushError } from '@/server/core/push-report';
import type { FileWriter } from '@/server/store/files';
import type { Plan } from './plan';

/** A smaller repo is pushed again in a moment, so it is not worth a question. */
const SIZEABLE_FILES = 20;

/** A wrong folder or an empty checkout looks like this. */
export function whyHeld(repoSlug: string, doomed: number, stored: number) {
  if (stored < SIZEABLE_FILES || doomed <= stored / 2) return null;
  const [deleted, all] = [doomed, stored].map((count) => count.toLocaleString('en'));
  return `Nothing was changed: this push would delete ${deleted} of the ${all} files of ${repoSlug}. If that is meant, push again with --confirm-deletions, or "confirmDeletions": true.`;
}

export async function heldDeletions(
  writer: FileWriter,
  plan: Plan,
  { confirmDeletions }: { confirmDeletions?: boolean },
): Promise<PushError | undefined> {
  const { manifest, tombstones } = plan;
  if (confirmDeletions || (!manifest && tombstones.size <= SIZEABLE_FILES / 2)) return undefined;
  const pushed = new Set(plan.files.map(keyOfFile));
  for (const repoSlug of uniq(
    [...tombstones.values(), ...(manifest ? [manifest] : [])].map(({ repoSlug }) => repoSlug),
  )) {
    const stored = await writer.filesOf(repoSlug);
    const isUnlisted = (path: string) => manifest?.repoSlug === repoSlug && !manifest.paths.has(path);
    const doomed = stored.filter(
      (file) =>
        !pushed.has(keyOfFile(file)) && (tombstones.has(keyOfFile(file)) || isUnlisted(file.sourcePath)),
    );
    const message = whyHeld(repoSlug, doomed.length, stored.length);
    if (message) return { code: 'KB_DELETIONS_HELD', message, details: { repoSlug, files: doomed.length } };
  }
  return undefined;
}
