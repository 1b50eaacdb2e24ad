import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, ROOT, run } from './steps.mjs';

export const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/**
 * Installs what the server needs into a folder, at the lock file's versions, and runs no install script.
 * `npm ci --omit=dev` would keep Prisma's CLI and Playwright, which are optional peers of those packages.
 * @param {string} folder
 * @param {{ also?: Record<string, string>, flags?: string[] }} [options]
 */
export function installRuntimePackages(folder, { also = {}, flags = [] } = {}) {
  const { devDependencies: _, dependencies, ...rest } = manifest;
  mkdirSync(folder, { recursive: true });
  const runtime = { ...rest, dependencies: { ...dependencies, ...also } };
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(runtime, null, 2)}\n`);
  copyFileSync(join(ROOT, 'package-lock.json'), join(folder, 'package-lock.json'));
  const quietly = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  if (!run('npm', ['install', '--prefix', folder, ...quietly, ...flags]))
    fail(`Installing packages into ${folder} failed: see above.`);
}
