// Installs and builds whatever is missing or out of date.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from './generate.mjs';
import { fail, ROOT, run, runTool, step } from './steps.mjs';

if (Number.parseInt(process.versions.node, 10) < 26)
  fail(`Bulkhead needs Node 26 or later; this is ${process.version}.`);

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
const packagesIn = (lockFile) =>
  existsSync(join(ROOT, lockFile)) ? JSON.parse(readFileSync(join(ROOT, lockFile), 'utf8')).packages : {};

/** By content, because a checkout or an install may rewrite the lock file and change no version. */
function hasLockedPackages() {
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

const hasEsbuild = () =>
  spawnSync(process.execPath, ['-e', "require('esbuild')"], { cwd: ROOT }).status === 0;

await step(
  { doing: 'Installing packages', inputs: ['package-lock.json'], stamp: 'node_modules/.bulkhead-stamp' },
  // No install script runs: they fetch GPU files and engines that are never used.
  () =>
    (hasLockedPackages() && hasEsbuild()) ||
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']),
);

await step(
  {
    doing: 'Generating the database client',
    inputs: ['prisma/schema.prisma', 'scripts/generate.mjs', 'package-lock.json'],
    stamp: 'server/store/generated/.stamp',
  },
  generate,
);

await step(
  {
    doing: 'Building the server',
    inputs: ['server', 'cli', 'scripts/bundle.mjs', 'package.json', 'package-lock.json'],
    stamp: 'dist/.stamp',
  },
  async () => (await import('./bundle.mjs')).bundle(),
);

await step(
  {
    doing: 'Building the console',
    inputs: [
      'app',
      'components',
      'server/core',
      'next.config.mjs',
      'postcss.config.mjs',
      'package-lock.json',
    ],
    stamp: '.next/.stamp',
  },
  () => runTool('next/dist/bin/next', ['build'], { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: 'production' }),
);
