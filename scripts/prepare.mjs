// npm runs this after an install in a clone, before packing, and when it installs from a git URL.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { installRuntimePackages, manifest } from './runtime-packages.mjs';
import { ROOT } from './steps.mjs';

/**
 * For `npm install --global <git URL>`, npm prepares its temporary clone with a second install that
 * inherits `--global`. That one replaces the folder being installed, packages and all, with a link to
 * the clone, which is then deleted. Gives that folder, if it has happened.
 */
function folderLostToLink() {
  const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix } = process.env;
  if (!isGitInstall || !prefix) return undefined;
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', manifest.name);
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink && existsSync(folder) && realpathSync(folder) === realpathSync(ROOT) ? folder : undefined;
}

const lostFolder = folderLostToLink();
if (lostFolder) {
  unlinkSync(lostFolder);
  mkdirSync(lostFolder, { recursive: true });
}

// The build may run npm, which must not take over these flags from the command that started it.
for (const flag of ['global', 'location', 'dry_run', 'force', 'allow_scripts'])
  delete process.env[`npm_config_${flag}`];
await import('./build.mjs');

// Next.js needs this file to serve, but not the build's folder that it notes there.
const buildNotes = join(ROOT, '.next/required-server-files.json');
const withoutFolder = JSON.parse(readFileSync(buildNotes, 'utf8'), (_key, value) =>
  value === resolve(ROOT) ? '.' : value,
);
writeFileSync(buildNotes, JSON.stringify(withoutFolder));

if (lostFolder) {
  // Whatever npm was still unpacking when the folder went is incomplete.
  rmSync(join(lostFolder, 'node_modules'), { recursive: true, force: true, maxRetries: 5 });
  installRuntimePackages(lostFolder, { flags: ['--no-save'] });
}
