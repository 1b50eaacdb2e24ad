import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '@/server/core/ids';
import { splitToFit } from '@/server/core/split';
import { ROOT, scratchFolder } from '@/test/support/server';

const TEXT_FILE = /(?<!\.min)\.(md|ts|js|mjs)$/;
const PIECES_PER_FILE = 40;

/** Real code and prose: the installed packages' files, in an order that is mixed but always the same. */
function* packageFiles() {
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

/** A folder of that many of those files, each under 20 kB. It goes when this process ends. */
export function sourceFolder(count) {
  const folder = scratchFolder();
  process.once('exit', () => rmSync(folder, { recursive: true }));
  let written = 0;
  for (const { sourcePath, content } of packageFiles()) {
    if (content.length > 20_000) continue;
    mkdirSync(dirname(join(folder, sourcePath)), { recursive: true });
    writeFileSync(join(folder, sourcePath), content);
    if (++written === count) break;
  }
  return folder;
}
