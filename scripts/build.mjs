// Installs and builds whatever is missing or out of date.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from './generate.mjs';
import { fail, ROOT, run, runTool, step } from './steps.mjs';

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19))
  fail(`Bulkhead needs Node 20.19 or later; this is ${process.version}.`);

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

/** @param {string} code */
const works = (code) => spawnSync(process.execPath, ['-e', code], { cwd: ROOT }).status === 0;

await step(
  { doing: 'Installing packages', inputs: ['package-lock.json'], stamp: 'node_modules/.bulkhead-stamp' },
  () => {
    const isInstalled = hasLockedPackages() && works("require('esbuild')");
    // Only SQLite's install script runs. The others fetch GPU files and engines that are never used.
    return (
      (isInstalled ||
        run('npm', [
          'ci',
          '--include=dev',
          '--ignore-scripts',
          '--no-audit',
          '--no-fund',
          '--loglevel=error',
        ])) &&
      (works("require('better-sqlite3')(':memory:')") ||
        run('npm', ['rebuild', 'better-sqlite3'], { JOBS: 'max' }))
    );
  },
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
