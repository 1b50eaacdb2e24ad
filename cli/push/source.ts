import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@/server/core/limits';
import { branchOf, git, isUnderGit, revisionOf } from './git';
import { listPaths, withoutIgnored } from './list-paths';
import { type Reading, readForPush } from './read-file';
import { SKIPPED } from './skipped';

/** The files that a repo is to match. */
export interface Source {
  name: string;
  paths: string[];
  read(path: string): Reading;
  revision: string | undefined;
  branch: string | undefined;
}

export async function folderSource(folder: string): Promise<Source> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${folder} is not a folder.`);
  const root = realpathSync.native(folder);
  const underGit = await isUnderGit(root);
  const [paths, revision, branch] = await Promise.all([
    listPaths(root, underGit),
    ...(underGit ? [revisionOf(root), branchOf(root)] : []),
  ]);
  return { name: root, paths, read: (path) => readForPush(root, path), revision, branch };
}

const LONGEST_LISTING_BYTES = 64 * 2 ** 20;

function whyNotCheckedOut(mode: string, bytes: number) {
  if (mode === '120000') return SKIPPED.link;
  if (mode === '160000') return SKIPPED.submodule;
  return bytes > LIMITS.pushedFileBytes ? SKIPPED.large : undefined;
}

/** A commit's plain files, written to a temporary folder. It needs no history, so a shallow clone will do. */
export async function commitSource(folder: string, commit: string): Promise<Source> {
  const revision = (
    await git(folder, 'rev-parse', '--verify', '--end-of-options', `${commit}^{commit}`)
  )?.trim();
  if (!revision) throw new Error(`${folder} has no commit ${commit}.`);
  const [gitDir, prefix] = await Promise.all(
    ['--absolute-git-dir', '--show-prefix'].map(async (flag) =>
      (await git(folder, 'rev-parse', flag))?.trim(),
    ),
  );
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'bulkhead-commit-')));
  process.once('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, 'files');
  mkdirSync(root);
  const env = {
    ...process.env,
    GIT_DIR: gitDir,
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: join(scratch, 'index'),
  };
  const run = (args: string[], input?: string) =>
    execFileSync('git', args, {
      cwd: root,
      env,
      input,
      encoding: 'utf8',
      stdio: 'pipe',
      maxBuffer: LONGEST_LISTING_BYTES,
    });

  const tree = `${revision}:${prefix ?? ''}`;
  const entries = [
    ...run(['ls-tree', '-r', '-l', '-z', tree]).matchAll(/(\d+) \S+ \S+ +(\S+)\t([^\0]*)\0/g),
  ].map(([, mode = '', size, path = '']) => {
    const bytes = Number(size) || 0;
    return { path, bytes, reason: path.includes('\uFFFD') ? SKIPPED.name : whyNotCheckedOut(mode, bytes) };
  });
  const plain = entries.filter(({ reason }) => !reason);
  if (
    entries.length > LIMITS.entriesPerPush ||
    plain.reduce((sum, { bytes }) => sum + bytes, 0) > LIMITS.commitBytes
  ) {
    throw new Error(
      `${commit} has more than ${LIMITS.entriesPerPush.toLocaleString('en')} files, or more than ${LIMITS.commitBytes / 2 ** 20} MiB of them.`,
    );
  }
  run(['read-tree', tree]);
  run(['checkout-index', '--force', '-z', '--stdin'], plain.map(({ path }) => `${path}\0`).join(''));

  const reasons = new Map(entries.map(({ path, reason }) => [path, reason]));
  const read = (path: string) => {
    const reason = reasons.get(path);
    return reason ? { reason } : readForPush(root, path);
  };
  return {
    name: `Commit ${revision.slice(0, 12)}`,
    paths: withoutIgnored(root, [...reasons.keys()]),
    read,
    revision,
    branch: undefined,
  };
}
