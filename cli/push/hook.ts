import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command, OptionValues } from 'commander';
import { plainCommand, tenantCommand } from '@/cli/client';
import { inert, report } from '@/cli/output';
import { branchOf, git } from './git';

const SIGNATURE = '# Written by "bulkhead hook install".';
const EARLIER = '.before-bulkhead';

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
const isOurs = (file: string) => existsSync(file) && readFileSync(file, 'utf8').includes(SIGNATURE);

async function hookFile() {
  const path = (await git('.', 'rev-parse', '--git-path', 'hooks/pre-push'))?.trim();
  if (!path) throw new Error('Run this inside a git repository.');
  return resolve(path);
}

/** A shell script is run under its old name, because hook managers find their work by that name. */
function callOfEarlier(file: string) {
  const shell =
    existsSync(file) && /^#! *(\S.*\b(?:ba|da|z)?sh\b.*?)\r?\n/.exec(readFileSync(file, 'utf8'))?.[1];
  return shell ? `${shell} -c '. "$0${EARLIER}"' "$0" "$@"` : `"$0${EARLIER}" "$@"`;
}

function script(file: string, branch: string, flags: string[]) {
  const push = [
    process.execPath,
    realpathSync(process.argv[1] ?? ''),
    'push',
    ...flags,
    `--branch=${branch}`,
    '--no-wait',
    '--in-hook',
  ];
  return `#!/bin/sh
${SIGNATURE}
refs=$(cat)
if [ -x "$0${EARLIER}" ]; then
  { [ -z "$refs" ] || printf '%s\\n' "$refs"; } | ${callOfEarlier(file + EARLIER)} || exit
fi
commit=$(printf '%s\\n' "$refs" | awk -v ref=${quoted(`refs/heads/${branch}`)} '$3 == ref && $2 !~ /^0+$/ { print $2 }')
[ -n "$commit" ] || exit 0
${push.map(quoted).join(' ')} --commit "$commit" >&2 ||
  echo 'bulkhead: The knowledge base was not updated. The next push will catch up.' >&2
exit 0
`;
}

async function install(options: OptionValues) {
  const file = await hookFile();
  const branch: string | undefined = options.branch ?? (await branchOf('.'));
  if (!branch) throw new Error('No branch is checked out. Name one with --branch.');
  if (existsSync(file) && !isOurs(file)) {
    if (existsSync(file + EARLIER))
      throw new Error(`Both ${file} and ${file}${EARLIER} are someone else's hooks. Remove one.`);
    renameSync(file, file + EARLIER);
  }
  const chosen = { repo: options.repo, tenant: options.tenant, url: options.url ?? process.env.BULKHEAD_URL };
  const flags = Object.entries(chosen).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : []));
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, script(file, branch, flags), { mode: 0o755 });
  const keepsEarlierHook = existsSync(file + EARLIER);
  const earlier = keepsEarlierHook ? ' Your earlier hook still runs first.' : '';
  report(options, { file, branch, keepsEarlierHook }, () => [
    inert(
      `Each git push of ${branch} now updates ${options.repo}${chosen.url ? ` at ${chosen.url}` : ''}, with the token in BULKHEAD_TOKEN.${earlier}`,
    ),
  ]);
}

async function uninstall(options: OptionValues) {
  const file = await hookFile();
  if (!isOurs(file)) throw new Error(`${file} is not Bulkhead's hook.`);
  rmSync(file);
  if (existsSync(file + EARLIER)) renameSync(file + EARLIER, file);
  report(options, { file }, () => ['The hook is removed.']);
}

export function addHookCommands(program: Command) {
  const command = program.command('hook').description('keep a repo current on each git push');
  tenantCommand(
    command,
    'install',
    'add a pre-push hook to this clone. It never stops a git push, and keeps any hook that is there',
  )
    .requiredOption('--repo <slug>', "the repo's name")
    .option('--branch <name>', 'the branch to follow (default: the checked-out one)')
    .action(install);
  plainCommand(command, 'uninstall', 'remove it, and put the earlier hook back').action(uninstall);
}
