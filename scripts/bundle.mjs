import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { manifest } from './runtime-packages.mjs';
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
 * The server loads its `dependencies` and holds a copy of the rest. Among those are libraries of many small modules,
 * which slow the start of each thread, and Prisma's SQLite adapter, which would bring a second SQLite to undo the
 * first one's file locks.
 */
const installed = Object.keys(manifest.dependencies);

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
      external: installed,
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
