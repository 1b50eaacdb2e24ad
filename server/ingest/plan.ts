import { type FileKey, keyOfFile } from '@/server/core/chunk';
import type { TenantGrant } from '@/server/core/grant';
import { LIMITS } from '@/server/core/limits';
import { describeIssues, plainText, repoSlug } from '@/server/core/names';
import type { PushError } from '@/server/core/push-report';
import type { Stamp } from '@/server/core/stamp';
import { type Entry, type Envelope, partsOf, refuseAbove } from './envelope';
import { type Manifest, readManifest, readTombstones } from './plan-deletions';
import { type PlannedFile, planFiles } from './plan-files';

type Fail = (error: PushError) => void;

export interface Plan {
  repoSlug: string;
  files: PlannedFile[];
  tombstones: Map<string, FileKey>;
  manifest: Manifest | undefined;
  baseRevision: string | null;
  headRevision: string | null;
}

const FALLBACK_REPO = 'neo';
const revision = plainText(200).nullish();

/** The envelope's repo, else the first that an entry names. A token for one repo falls back to that one. */
function defaultRepoOf(grant: TenantGrant, envelope: Envelope, entries: Entry[]): unknown {
  if (envelope.repoSlug !== undefined && envelope.repoSlug !== null) return envelope.repoSlug;
  for (const entry of entries) {
    const named = partsOf(entry).find((part) => part.repoSlug && repoSlug.safeParse(part.repoSlug).success);
    if (named) return named.repoSlug;
  }
  if (!grant.repos) return FALLBACK_REPO;
  return grant.repos.length === 1 ? grant.repos[0] : undefined;
}

function readRevisions(envelope: Envelope, fail: Fail) {
  const base = revision.safeParse(envelope.baseRevision || null);
  const head = revision.safeParse(envelope.headRevision || null);
  if (base.success && head.success && (head.data || !base.data)) {
    return { baseRevision: base.data ?? null, headRevision: head.data ?? null };
  }
  const message =
    base.success && head.success
      ? 'baseRevision needs a headRevision.'
      : `${base.success ? 'headRevision' : 'baseRevision'} must be a string of at most 200 characters.`;
  fail({ code: 'KB_REVISION_BOUNDARY_INVALID', message });
  return { baseRevision: null, headRevision: null };
}

/** Works out what a push asks for. Each bad part is reported and left out; undefined means that all are. */
export function planPush(
  grant: TenantGrant,
  stamp: Stamp,
  envelope: Envelope,
  entries: Entry[],
  fail: Fail,
): Plan | undefined {
  const repo = repoSlug.safeParse(defaultRepoOf(grant, envelope, entries));
  if (!repo.success) {
    const message = `Nothing was changed. repoSlug: ${describeIssues(repo.error)}`;
    fail({ code: 'KB_INGEST_FAILED', message, details: { field: 'repoSlug' } });
    return undefined;
  }
  if (!Array.isArray(envelope.files)) {
    fail({ code: 'KB_INGEST_FILES_INVALID', message: 'files must be an array. It may be empty.' });
  }
  const files = planFiles(entries, stamp, repo.data, fail);
  const tombstones = readTombstones(envelope, repo.data, fail);
  refuseAbove(
    LIMITS.reposPerPush,
    new Set([...files, ...tombstones].map((file) => file.repoSlug)).size,
    'repos',
  );
  return {
    repoSlug: repo.data,
    files,
    tombstones: new Map(tombstones.map((file) => [keyOfFile(file), file])),
    manifest: readManifest(envelope, repo.data, fail),
    ...readRevisions(envelope, fail),
  };
}
