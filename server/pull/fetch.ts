import { execFile } from 'node:child_process';
import { readdir, stat } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pick } from 'es-toolkit';
import { codeOf } from '@/server/core/errors';
import { LIMITS } from '@/server/core/limits';

export const run = promisify(execFile);

export interface GitLogin {
  username: string;
  password: string;
}

const INHERITED = [
  'PATH',
  'SystemRoot',
  'GIT_SSL_CAINFO',
  'SSL_CERT_FILE',
  'HTTPS_PROXY',
  'https_proxy',
  'NO_PROXY',
  'no_proxy',
];

/** None of the host's git settings, credentials or hooks apply, and none of the server's secrets are passed on. */
export function bareEnvironment(folder: string, config: Record<string, string> = {}) {
  const entries = Object.entries({ 'core.hooksPath': devNull, ...config });
  return {
    ...pick(process.env, INHERITED),
    HOME: folder,
    TMPDIR: folder,
    LC_ALL: 'C',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_ALLOW_PROTOCOL: 'https',
    GIT_CONFIG_COUNT: String(entries.length),
    ...Object.fromEntries(
      entries.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${at}`, key],
        [`GIT_CONFIG_VALUE_${at}`, value],
      ]),
    ),
  } as unknown as NodeJS.ProcessEnv;
}

async function sizeOf(folder: string) {
  const names = await readdir(folder, { recursive: true });
  const sizes = await Promise.all(
    names.map((name) =>
      stat(join(folder, name)).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Git repeats what the remote says, which may be anything, so only known causes are passed on. */
function explain(error: unknown) {
  if (codeOf(error) === 'ENOENT') return 'git is not installed on the server.';
  const said = String(Object(error).stderr);
  const status = /returned error: (\d{3})/.exec(said)?.[1];
  if (/could not read Username|Authentication failed/.test(said) || status === '401' || status === '403')
    return 'The remote refused the credentials.';
  if (/couldn't find remote ref/.test(said)) return 'The remote has no such branch.';
  if (/not found/.test(said) || status === '404') return 'The remote has no such repository.';
  if (status)
    return status.startsWith('3')
      ? 'The remote answers with a redirect, which is not followed. Use its final URL.'
      : `The remote answered ${status}.`;
  if (/certificate/i.test(said)) return "The remote's certificate is not trusted.";
  return /dumb http/.test(said)
    ? "The remote does not speak git's smart protocol."
    : 'The remote cannot be reached.';
}

/** Fetches the newest commit of one branch into a new bare repository, as `FETCH_HEAD`. The login travels in no URL or argument. */
export async function fetchBranch(
  folder: string,
  url: string,
  branch: string,
  login: GitLogin | undefined,
  signal: AbortSignal,
) {
  const basic = login && Buffer.from(`${login.username}:${login.password}`).toString('base64');
  const env = bareEnvironment(folder, {
    'http.followRedirects': 'false',
    'http.lowSpeedLimit': '1000',
    'http.lowSpeedTime': '30',
    // As one pack, which cannot unfold on disk.
    'fetch.unpackLimit': '1',
    ...(basic && { 'http.extraHeader': `Authorization: Basic ${basic}` }),
  });
  const tooLarge = new AbortController();
  const watch = setInterval(
    async () => (await sizeOf(folder).catch(() => 0)) > LIMITS.commitBytes && tooLarge.abort(),
    500,
  );
  const options = { cwd: folder, env, signal: AbortSignal.any([signal, tooLarge.signal]) };
  try {
    await run('git', ['init', '--quiet', '--bare', '--template='], options);
    await run(
      'git',
      [
        'fetch',
        '--quiet',
        '--depth=1',
        '--no-tags',
        '--no-recurse-submodules',
        '--no-auto-gc',
        '--',
        url,
        `refs/heads/${branch}`,
      ],
      options,
    );
  } catch (error) {
    throw new Error(
      tooLarge.signal.aborted
        ? `The commit is larger than ${LIMITS.commitBytes / 2 ** 20} MiB.`
        : signal.aborted
          ? 'The pull took too long.'
          : explain(error),
    );
  } finally {
    clearInterval(watch);
  }
}
