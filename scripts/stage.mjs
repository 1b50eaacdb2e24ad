// Puts the package and the packages that it needs into a folder, ready to run. The image is made of this.
import './prepare.mjs';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { installRuntimePackages } from './runtime-packages.mjs';
import { fail, ROOT } from './steps.mjs';

const target = resolve(process.argv[2] ?? fail('Usage: node scripts/stage.mjs FOLDER'));

const listing = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { cwd: ROOT });
// npm 12 gives an object by package name, and older ones a list.
for (const { files } of Object.values(JSON.parse(listing.toString())))
  for (const { path } of files) cpSync(join(ROOT, path), join(target, path));

installRuntimePackages(target);

/**
 * @param {string} folder
 * @param {(name: string) => boolean} isUnused
 */
function removeFrom(folder, isUnused) {
  const path = join(target, 'node_modules', folder);
  for (const name of readdirSync(path).filter(isUnused)) rmSync(join(path, name), { recursive: true });
}

// Other systems' runtimes, and compilers: over 400 MB that nothing loads.
removeFrom('onnxruntime-node/bin/napi-v6', (name) => name !== process.platform);
removeFrom(`onnxruntime-node/bin/napi-v6/${process.platform}`, (name) => name !== process.arch);
removeFrom('better-sqlite3/prebuilds', (name) => name !== `${process.platform}-${process.arch}.node`);
removeFrom('@next', (name) => name.startsWith('swc-'));
removeFrom('.', (name) => ['typescript', '@typescript'].includes(name));
