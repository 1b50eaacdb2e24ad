import type { Visibility } from '@/server/core/access';
import { keyOfFile } from '@/server/core/chunk';
import { randomId } from '@/server/core/ids';
import { languageOf } from '@/server/core/languages';
import type { PushError } from '@/server/core/push-report';
import { DAY_MS } from '@/server/core/time';
import type { WindowSpec } from '@/server/embedding/embedder';
import type { FileWriter } from '@/server/store/files';
import type { Notes } from '@/server/store/notes';
import { fileDigest } from './file-digest';
import { whyHeld } from './held-deletions';
import type { ParserGate } from './parser-gate';
import type { PlannedFile } from './plan-files';

/** What a push may say beside its envelope. */
export interface SyncTerms {
  syncId?: string | undefined;
  branch?: string | undefined;
  confirmDeletions?: boolean | undefined;
}

export interface SyncRequest extends SyncTerms {
  repoSlug: string;
  visibility?: Visibility | undefined;
  files: { sourcePath: string; hash: string | null }[];
  switchBranch?: boolean | undefined;
  dryRun?: boolean | undefined;
}

/**
 * A sync is one comparison and then several pushes. Only the newest sync of a repo may go on, and only while
 * its comparison still holds, so two that overlap cannot leave a mix.
 */
export class Syncs {
  constructor(private readonly newest: Notes) {}

  async begin(repoKey: string) {
    const id = randomId('sync');
    await this.newest.set(repoKey, id, DAY_MS);
    return id;
  }

  /** Returns why a push may not go ahead. One outside any sync always may, and outdates the sync under way. */
  async admit(repoKey: string, syncId: string | undefined): Promise<PushError | undefined> {
    const newest = await this.newest.get(repoKey);
    if (!syncId && newest) await this.newest.remove(repoKey);
    if (!syncId || syncId === newest) return undefined;
    return newest
      ? {
          code: 'KB_SYNC_OVERTAKEN',
          message: 'A newer push of this repo has taken over, so this one stopped.',
        }
      : {
          code: 'KB_SYNC_OUTDATED',
          message: 'The repo has changed since it was compared. Compare it again.',
        };
  }
}

function whyOtherBranch(
  { repoSlug, branch, switchBranch }: SyncRequest,
  followed: string | null | undefined,
) {
  if (!branch || !followed || branch === followed || switchBranch) return null;
  return `Nothing was changed: ${repoSlug} follows the branch ${followed}, and these files are from ${branch}. To follow that one instead, push with --switch-branch.`;
}

/** Compares a client's list with a stored repo. A file that still lacks vectors counts as needed, so that its push retries them. */
export async function compareRepo(
  writer: FileWriter,
  gate: ParserGate,
  window: WindowSpec,
  request: SyncRequest,
) {
  const { repoSlug } = request;
  const storedKeys = await writer.filesOf(repoSlug);
  const [stored, unindexed] = [await writer.stored(storedKeys), await writer.unindexedPaths(repoSlug)];
  const offered = request.files.map(({ sourcePath, hash }) => {
    const encoding = ['pdf', 'docx'].includes(languageOf(sourcePath) ?? '') ? 'base64' : undefined;
    const file: PlannedFile = {
      repoSlug,
      sourcePath,
      spoiled: false,
      pieces: [{ form: 'raw', sent: { sourcePath, content: '', encoding }, fileIndex: 0, chunkIndex: 0 }],
    };
    return { file, hash };
  });
  const plugIns = await gate.choose(offered.map(({ file }) => file));

  const needed: string[] = [];
  let unchangedChunks = 0;
  for (const { file, hash } of offered) {
    const old = stored.get(keyOfFile(file));
    const isSame =
      hash && old?.digest === fileDigest({ window, parserDigest: plugIns.get(file)?.digest }, [hash]);
    if (old && isSame && !unindexed.has(file.sourcePath)) unchangedChunks += old.chunkCount;
    else needed.push(file.sourcePath);
  }
  const listed = new Set(request.files.map(({ sourcePath }) => sourcePath));
  const doomed = storedKeys.map(({ sourcePath }) => sourcePath).filter((path) => !listed.has(path));
  const held = request.confirmDeletions ? null : whyHeld(repoSlug, doomed.length, storedKeys.length);
  return {
    needed,
    unchangedChunks,
    doomed,
    obstacle: whyOtherBranch(request, (await writer.repo(repoSlug))?.branch) ?? held,
  };
}
