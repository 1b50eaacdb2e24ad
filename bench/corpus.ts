import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@/server/core/ids';
import { splitToFit } from '@/server/core/split';
import { ROOT } from '@/test/support/server';

const TEXT_FILE = /(?<!\.min)\.(md|ts|js|mjs)$/;
const PIECES_PER_FILE = 40;

/** Real code and prose: the installed packages' files, in an order that is mixed but always the same. */
export function* packageFiles() {
  const root = join(ROOT, 'node_modules');
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && TEXT_FILE.test(entry.name),
  );
  const paths = entries.map((entry) => join(entry.parentPath, entry.name).slice(root.length + 1));
  for (const [, sourcePath] of paths
    .map((path) => [sha256(path), path])
    .sort(([a], [b]) => (a < b ? -1 : 1))) {
    const content = readFileSync(join(root, sourcePath), 'utf8');
    // Bundles and minified files are not what people search.
    if (content.length > 200 && content.length < 100_000 && !/.{1000}/.test(content))
      yield { sourcePath, content };
  }
}

/** Distinct pieces of those files that each fit the window. */
export function corpus(count, window) {
  const pieces = new Map();
  for (const { sourcePath, content } of packageFiles()) {
    for (const text of [...splitToFit(content, window)].slice(0, PIECES_PER_FILE)) {
      if (text.trim().length > 40 && pieces.size < count) pieces.set(text, { sourcePath, content: text });
    }
    if (pieces.size === count) return [...pieces.values()];
  }
  throw new Error(`The installed packages give only ${pieces.size} pieces.`);
}
