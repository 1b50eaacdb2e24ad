// On Linux x64, onnxruntime-node's install script fetches CUDA libraries from outside the registry, and
// fails the whole install where it cannot. Bulkhead embeds on the CPU and never loads them. A package
// cannot turn off a dependency's script, but that one fetches only what is missing, and npm runs every
// `preinstall` before it. So this puts empty files in their place.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const RUNTIME = 'onnxruntime-node';
const ownRequire = createRequire(import.meta.url);

/** A project that uses the runtime itself may share this copy, and may want the real libraries. */
function isUsedByHostProject() {
  const manifest = join(process.env.npm_config_local_prefix ?? '', 'package.json');
  if (!existsSync(manifest)) return false;
  const { name, dependencies, devDependencies } = JSON.parse(readFileSync(manifest, 'utf8'));
  return name !== 'bulkhead' && RUNTIME in { ...dependencies, ...devDependencies };
}

const isInstalled = ownRequire.resolve.paths(RUNTIME)?.some((folder) => existsSync(join(folder, RUNTIME)));

if (isInstalled && !isUsedByHostProject()) {
  const platform = `${process.platform}/${process.arch}`;
  const metadataFile = ownRequire.resolve(`${RUNTIME}/script/install-metadata.js`);
  const { requirements, manifests } = ownRequire(metadataFile);
  for (const requirement of requirements[platform] ?? []) {
    for (const library of Object.keys(manifests[`${platform}:${requirement}`])) {
      const file = join(dirname(metadataFile), '../bin/napi-v6', platform, library);
      if (!existsSync(file)) writeFileSync(file, '');
    }
  }
}
