// Prints a CycloneDX bill of materials for the package, from the lock file alone.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installRuntimePackages, manifest } from './runtime-packages.mjs';
import { ROOT } from './steps.mjs';

/** These are never installed with the package, yet their code ships, inside the built files. */
function bundledPackages() {
  const imported = ['app', 'components', 'cli', 'server']
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
        .filter((name) => /(?<!\.test)\.(tsx?|css)$/.test(name))
        .map((name) => readFileSync(join(ROOT, folder, name), 'utf8')),
    )
    .flatMap((source) => [...source.matchAll(/(?:from |import[ (])['"]((?:@[\w.-]+\/)?[\w.-]+)/g)])
    .map(([, name]) => name);
  return Object.fromEntries(
    Object.entries(manifest.devDependencies).filter(([name]) => imported.includes(name)),
  );
}

const scratch = mkdtempSync(join(tmpdir(), 'bulkhead-sbom-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
// npm names the main component after its folder.
const folder = join(scratch, manifest.name);
installRuntimePackages(folder, { also: bundledPackages(), flags: ['--package-lock-only'] });
const flags = ['--package-lock-only', '--sbom-format=cyclonedx', '--sbom-type=application'];
const { status } = spawnSync('npm', ['sbom', ...flags], {
  cwd: folder,
  stdio: 'inherit',
  shell: process.platform === 'win32',
});
process.exitCode = status ?? 1;
