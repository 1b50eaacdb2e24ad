import { z } from 'zod';
import type { FileKey } from '@/server/core/chunk';
import { isJsonLonger } from '@/server/core/json-pieces';
import { LIMITS } from '@/server/core/limits';
import { describeIssues, repoSlug, sourcePath } from '@/server/core/names';
import type { PushError } from '@/server/core/push-report';
import { asObject, type Envelope } from './envelope';

type Fail = (error: PushError) => void;

const tombstoneSchema = z.object({ sourcePath, repoSlug: repoSlug.nullish() });

/** Enough of a tombstone to recognise it by. */
const echo = (tombstone: unknown) => (isJsonLonger(tombstone, 2000) ? '(too long to repeat)' : tombstone);

export function readTombstones({ deleted }: Envelope, defaultRepo: string, fail: Fail): FileKey[] {
  if (deleted === undefined || deleted === null) return [];
  if (!Array.isArray(deleted)) {
    fail({ code: 'KB_DELETE_SIGNAL_INVALID', message: 'deleted must be an array of {sourcePath}.' });
    return [];
  }
  return deleted.flatMap((tombstone, index) => {
    const { data, error } = tombstoneSchema.safeParse(tombstone);
    if (data) return [{ sourcePath: data.sourcePath, repoSlug: data.repoSlug ?? defaultRepo }];
    const message = `deleted[${index}]: ${describeIssues(error)}`;
    fail({ code: 'KB_TOMBSTONE_INVALID', message, details: { tombstone: echo(tombstone) } });
    return [];
  });
}

export interface Manifest {
  repoSlug: string;
  paths: Set<string>;
}

/** A manifest with any fault is not applied at all: half of one would delete good files. */
export function readManifest(
  { manifestSnapshot }: Envelope,
  defaultRepo: string,
  fail: Fail,
): Manifest | undefined {
  if (manifestSnapshot === undefined || manifestSnapshot === null) return undefined;
  const { pathsAfterPush, repoSlug: named } = asObject(manifestSnapshot);
  const repo = repoSlug.safeParse(named ?? defaultRepo);
  if (!Array.isArray(pathsAfterPush) || pathsAfterPush.some((path) => typeof path !== 'string')) {
    fail({
      code: 'KB_MANIFEST_INVALID',
      message: 'manifestSnapshot.pathsAfterPush must be an array of strings.',
    });
  } else if (!repo.success) {
    fail({
      code: 'KB_TENANT_MANIFEST_INVALID',
      message: `manifestSnapshot.repoSlug: ${describeIssues(repo.error)}`,
    });
  } else {
    // No longer path is stored, and very long strings of one length collide in a Set.
    const paths = new Set(pathsAfterPush.filter((path) => path.length <= LIMITS.pathCharacters));
    return { repoSlug: repo.data, paths };
  }
  return undefined;
}
