import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** Git's output, or undefined if it fails or is not installed. */
export const git = (folder: string, ...args: string[]) =>
  promisify(execFile)('git', ['-C', folder, ...args], { maxBuffer: 2 ** 30 }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );

/** False too for a folder that its repository ignores, such as a package in `node_modules`. */
export async function isUnderGit(folder: string) {
  const prefix = await git(folder, 'rev-parse', '--show-prefix');
  if (prefix === undefined) return false;
  return prefix.trim() === '' || (await git(folder, 'check-ignore', '--quiet', '.')) === undefined;
}

/** Undefined on a detached head, as in most CI. */
export const branchOf = async (folder: string) =>
  (await git(folder, 'symbolic-ref', '--quiet', '--short', 'HEAD'))?.trim();

export async function revisionOf(folder: string) {
  const [head, changes] = await Promise.all([
    git(folder, 'rev-parse', '--verify', 'HEAD'),
    git(folder, 'status', '--porcelain', '.'),
  ]);
  return head && `${head.trim()}${changes ? '-dirty' : ''}`;
}
