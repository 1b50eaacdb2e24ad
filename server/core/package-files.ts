import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// A package can resolve its own name, which works from the source and from any bundle alike.
const ownRequire = createRequire(import.meta.url);

export const PACKAGE_ROOT = dirname(ownRequire.resolve('bulkhead/package.json'));
export const VERSION: string = ownRequire('bulkhead/package.json').version;

/** A built entry point that runs in a thread or process of its own. */
export const workerFile = (name: `${string}-${'worker' | 'child'}`) =>
  join(PACKAGE_ROOT, 'dist', `${name}.js`);

/** The CLI, as one file that needs nothing but Node. */
export const CLI_FILE = join(PACKAGE_ROOT, 'dist/cli.js');
