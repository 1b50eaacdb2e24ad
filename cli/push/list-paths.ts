import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { cleanFileText, decodeText } from '@/server/core/text';
import { git } from './git';

const rulesIn = (file: string) =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(
    existsSync(file) ? cleanFileText(decodeText(readFileSync(file))) : '',
  );

/** The deepest `.gitignore` that has a word on a path decides. */
function isIgnored(path: string, levels: { prefix: string; rules: Ignore }[]) {
  const verdicts = levels.map(({ prefix, rules }) => rules.test(path.slice(prefix.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

function* walk(root: string, prefix = '', above: Parameters<typeof isIgnored>[1] = []): Generator<string> {
  const levels = [...above, { prefix, rules: rulesIn(join(root, prefix, '.gitignore')) }];
  for (const entry of readdirSync(join(root, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name + (entry.isDirectory() ? '/' : '');
    if (entry.name === '.git' || isIgnored(path, levels)) continue;
    if (entry.isDirectory()) yield* walk(root, path, levels);
    else yield path;
  }
}

async function gitPaths(root: string) {
  const listed = await git(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  if (listed === undefined) throw new Error(`git cannot list the files of ${root}.`);
  return new Set(listed.split('\0').filter(Boolean));
}

export const withoutIgnored = (root: string, paths: string[]) =>
  rulesIn(join(root, '.bulkheadignore')).filter(paths).sort();

/** The paths that neither git's rules nor `.bulkheadignore` leave out. Links are listed, never followed. */
export async function listPaths(root: string, underGit: boolean): Promise<string[]> {
  return withoutIgnored(root, [...(underGit ? await gitPaths(root) : walk(root))]);
}
