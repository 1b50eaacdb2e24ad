// Runs before anything is installed, so it uses Node's own modules only.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** @param {string} line */
export function fail(line) {
  console.error(line);
  return process.exit(1);
}

/**
 * Its output goes to standard error, which leaves standard output to the server.
 * @param {string} command
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function run(command, args, env = {}) {
  const shell = command === 'npm' && process.platform === 'win32';
  return (
    spawnSync(command, args, { cwd: ROOT, env: { ...process.env, ...env }, stdio: ['inherit', 2, 2], shell })
      .status === 0
  );
}

/**
 * @param {string} script A package's command, under `node_modules`.
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export const runTool = (script, args, env) =>
  run(process.execPath, [join(ROOT, 'node_modules', script), ...args], env);

/** @param {string[]} inputs Files and folders. */
function fingerprint(inputs) {
  const hash = createHash('sha256').update(process.versions.modules);
  for (const input of inputs) {
    const path = join(ROOT, input);
    const names = statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: 'utf8' }).sort()
      : [''];
    for (const name of names.filter(
      (name) => !name.endsWith('.test.ts') && statSync(join(path, name)).isFile(),
    )) {
      hash.update(name).update(readFileSync(join(path, name)));
    }
  }
  return hash.digest('hex');
}

/**
 * Does a step unless its stamp shows that it was done for these very inputs.
 * @param {{ doing: string, inputs: string[], stamp: string }} step
 * @param {() => boolean | Promise<boolean>} work
 */
export async function step({ doing, inputs, stamp }, work) {
  const file = join(ROOT, stamp);
  const current = fingerprint(inputs);
  if (existsSync(file) && readFileSync(file, 'utf8') === current) return;
  console.error(`${doing}…`);
  rmSync(file, { force: true });
  if (!(await work())) fail(`${doing} failed: see above.`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, current);
}
