import { build } from 'esbuild';
import { ROOT } from './steps.mjs';

/** @type {import('esbuild').BuildOptions} */
const common = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
};

/** @type {import('esbuild').Plugin} */
const serverStaysApart = {
  name: 'server-stays-apart',
  setup: (plugin) =>
    plugin.onResolve({ filter: /^@\/server\/main$/ }, () => ({ path: './server.js', external: true })),
};

export async function bundle() {
  const results = await Promise.allSettled([
    build({
      ...common,
      packages: 'external',
      entryPoints: {
        server: 'server/main.ts',
        'parse-worker': 'server/ingest/parse-worker.ts',
        'embed-worker': 'server/embedding/embed-worker.ts',
        'chroma-child': 'server/indexes/chroma-child.ts',
      },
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
