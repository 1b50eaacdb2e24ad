import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { ROOT } from './steps.mjs';

/** @type {import('esbuild').BuildOptions} */
const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node26',
  outdir: 'dist',
  logLevel: 'warning',
};

/** @type {import('esbuild').Plugin} */
const serverStaysApart = {
  name: 'server-stays-apart',
  setup: (plugin) =>
    plugin.onResolve({ filter: /^@\/server\/main$/ }, () => ({ path: './server.js', external: true })),
};

/**
 * Prisma's adapter asks for an older better-sqlite3. Two copies of SQLite in one process undo each other's
 * file locks, so the adapter is bundled, and then loads the server's copy.
 * @type {import('esbuild').Plugin}
 */
const oneSqlite = {
  name: 'one-sqlite',
  setup: (plugin) =>
    plugin.onResolve(
      { filter: /^@prisma\/(adapter-better-sqlite3|driver-adapter-utils|debug)$/ },
      ({ path }) => ({
        path: fileURLToPath(import.meta.resolve(path)),
      }),
    ),
};

/** Each `*-worker.ts` and `*-child.ts` runs in a thread or process of its own. */
function workerEntries() {
  const files = readdirSync(join(ROOT, 'server'), { recursive: true, encoding: 'utf8' }).filter((file) =>
    /-(worker|child)\.ts$/.test(file),
  );
  return Object.fromEntries(files.map((file) => [basename(file, '.ts'), join(ROOT, 'server', file)]));
}

export async function bundle() {
  const results = await Promise.allSettled([
    build({
      ...common,
      packages: 'external',
      plugins: [oneSqlite],
      entryPoints: { server: 'server/main.ts', ...workerEntries() },
    }),
    // The CLI holds its libraries, so it starts fast.
    build({
      ...common,
      entryPoints: { cli: 'cli/main.ts' },
      plugins: [serverStaysApart],
      banner: {
        js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
      },
    }),
  ]);
  return results.every(({ status }) => status === 'fulfilled');
}
