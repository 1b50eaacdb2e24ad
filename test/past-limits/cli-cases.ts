import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '@/server/core/limits';
import { folderWith, git, repoWith } from '@/test/support/folders';
import { runCli, unique } from '@/test/support/server';
import { CAPPED, GiB, MiB, numbered, server, tenant } from './world';

async function pushWithCli(folder, ...flags) {
  const { stdout, stderr } = await runCli(['push', folder, '--repo', unique('repo'), ...flags], {
    ...CAPPED,
    BULKHEAD_URL: server.url,
    BULKHEAD_TOKEN: tenant.token,
  });
  return stdout + stderr;
}

function pushSparseFile(bytes) {
  const folder = folderWith({ 'a.txt': 'A.', 'large.txt': '' });
  truncateSync(join(folder, 'large.txt'), bytes);
  return pushWithCli(folder);
}

/** Git keeps the one blob once, however many paths it has. */
function pushCommitOf(bytes) {
  const folder = repoWith({ 'large.txt': Buffer.alloc(16 * MiB, 'x') });
  const blob = git(folder, 'rev-parse', 'HEAD:large.txt');
  const paths = numbered(Math.ceil(bytes / (16 * MiB)) - 1, (at) => [
    '--cacheinfo',
    `100644,${blob},${at}.txt`,
  ]);
  git(folder, 'update-index', '--add', ...paths.flat());
  git(folder, 'commit', '--quiet', '--message', 'Grow');
  return pushWithCli(folder, '--commit', 'HEAD');
}

export const CLI_CASES = {
  'a file of the CLI': [LIMITS.pushedFileBytes, 64 * GiB, 'larger than 20 MiB', pushSparseFile],
  'a commit of the CLI': [LIMITS.commitBytes, 16 * GiB, 'more than 2048 MiB', pushCommitOf],
};
