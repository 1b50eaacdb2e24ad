// Builds the product, then bundles and runs one TypeScript entry point, such as a benchmark.
import './build.mjs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT } from './steps.mjs';

const [entry = ''] = process.argv.splice(2, 1);
const outfile = join(ROOT, 'dist', entry.replaceAll('/', '-').replace(/\.ts$/, '.js'));
const { build } = await import('esbuild');
await build({
  absWorkingDir: ROOT,
  entryPoints: [entry],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
await import(pathToFileURL(outfile).href);
