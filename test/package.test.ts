import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { ROOT } from './support/server';

const read = (path) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
const { dependencies, version } = read('package.json');
const { packages: locked } = read('package-lock.json');

// An install from a tarball ignores the lock file, and the built console and database client fit one version only.
test('every runtime dependency is pinned to the version that is tested', () => {
  const tested = Object.keys(dependencies).map((name) => [name, locked[`node_modules/${name}`].version]);
  expect(dependencies).toEqual(Object.fromEntries(tested));
});

test('the built server imports runtime dependencies only', async () => {
  const entryPoints = readdirSync(join(ROOT, 'dist'))
    .filter((name) => /^(cli|server|.*-(worker|child))\.js$/.test(name))
    .map((name) => join(ROOT, 'dist', name));
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outdir: 'unwritten',
    write: false,
    metafile: true,
  });
  const imported = Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports.filter(({ path }) => !isBuiltin(path)))
    .map(({ path }) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  expect(imported).toContain('better-sqlite3');
  expect(imported.filter((name) => !(name in dependencies))).toEqual([]);
});

test('the bill of materials has what is installed or bundled, and no build or test tool', () => {
  const bill = JSON.parse(
    execFileSync(process.execPath, [join(ROOT, 'scripts/sbom.mjs')], { maxBuffer: 2 ** 26, stdio: 'pipe' }),
  );
  expect(bill).toMatchObject({
    bomFormat: 'CycloneDX',
    metadata: { component: { name: 'bulkhead', version } },
  });
  const listed = bill.components.map((component) => `${component.name}@${component.version}`);
  const asLocked = (name) => `${name}@${locked[`node_modules/${name}`].version}`;
  const bundled = ['recharts', 'shiki', 'commander'];
  expect(listed).toEqual(expect.arrayContaining([...Object.keys(dependencies), ...bundled].map(asLocked)));
  for (const tool of ['vitest', 'prisma', '@playwright/test', 'esbuild'])
    expect(listed).not.toContain(asLocked(tool));
});
