import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './server';

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A folder for this test alone. */
export function folderWith(files) {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

const AUTHOR = [
  '-c',
  'user.name=Test',
  '-c',
  'user.email=test@example.test',
  '-c',
  'init.defaultBranch=main',
  '-c',
  'commit.gpgsign=false',
];

export const git = (folder, ...args) =>
  execFileSync('git', ['-C', folder, ...AUTHOR, ...args], { encoding: 'utf8', stdio: 'pipe' }).trim();

export function commitAll(folder) {
  git(folder, 'add', '--all');
  git(folder, 'commit', '--allow-empty', '--message', 'Change');
  return git(folder, 'rev-parse', 'HEAD');
}

export function repoWith(files) {
  const folder = folderWith(files);
  git(folder, 'init');
  commitAll(folder);
  return folder;
}
