import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, StartupError } from '@/server/core/errors';

const run = promisify(execFile);

/** The makers' last builds that load on a glibc older than 2.38. */
const OLDER_BUILDS: Record<string, { version: string; integrity: string }> = {
  'chromadb-js-bindings-linux-x64-gnu': {
    version: '1.0.5',
    integrity:
      'sha512-bIigJ+gyNZz8p3wr/zcJZTlKL7p2TVEyT7EfW9lWpdvkajPke8Q+b87aDJaPs6NuGxLcXxPHMRpS3zHWplZbdw==',
  },
  'chromadb-js-bindings-linux-arm64-gnu': {
    version: '1.0.1',
    integrity:
      'sha512-M6i5UMMrQWao70Ic3R/QI8IJpvoFfysaLwQ5LDvs77M3TITguImLUk8nRmC+8Vt9e97zIMg2llHMy87gzTUvJA==',
  },
};

const ABI: Partial<Record<NodeJS.Platform, string>> = { linux: '-gnu', win32: '-msvc' };
const BINDING = `chromadb-js-bindings-${process.platform}-${process.arch}${ABI[process.platform] ?? ''}`;

export interface ChromaBuild {
  binding: string;
  version: string;
}

/** Tried in a child, so that a binding that crashes on load takes nothing with it. */
async function loadableFrom(folderOrFile: string): Promise<ChromaBuild | undefined> {
  try {
    const resolver = createRequire(folderOrFile);
    const binding = resolver.resolve(BINDING);
    await run(process.execPath, ['-e', 'require(process.argv[1])', binding]);
    return { binding, version: resolver(`${BINDING}/package.json`).version };
  } catch {
    return undefined;
  }
}

/** Installs from a lock file, so that npm checks the pinned digest. */
async function install(cache: string, target: string, pinned: { version: string; integrity: string }) {
  await mkdir(cache, { recursive: true });
  const scratch = await mkdtemp(join(cache, 'installing-'));
  try {
    const manifest = { dependencies: { [BINDING]: pinned.version } };
    const lock = { lockfileVersion: 3, packages: { '': manifest, [`node_modules/${BINDING}`]: pinned } };
    await writeFile(join(scratch, 'package.json'), JSON.stringify(manifest));
    await writeFile(join(scratch, 'package-lock.json'), JSON.stringify(lock));
    await run('npm', ['ci', '--prefix', scratch, '--ignore-scripts', '--no-audit', '--no-fund'], {
      cwd: scratch,
    });
    await rename(scratch, target);
  } catch (error) {
    // Another server may have finished the same install first.
    if (existsSync(target)) return;
    const cause = messageOf(error).replace(/\s+/g, ' ').slice(0, 300);
    throw new StartupError(
      `Chroma could not be installed (${cause}). Set CHROMA_URL to use a server of your own.`,
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

const PINNED = OLDER_BUILDS[BINDING];
const pinnedFolder = (cache: string) => join(cache, `chroma-${process.arch}-${PINNED?.version}`);

export const canInstallChroma = (cache: string) => PINNED !== undefined && !existsSync(pinnedFolder(cache));

/** The build that came with the `chromadb` package, or else the pinned older one from the cache folder. */
export const installedChromaBuild = async (cache: string) =>
  (await loadableFrom(createRequire(import.meta.url).resolve('chromadb'))) ??
  (existsSync(pinnedFolder(cache)) ? loadableFrom(join(pinnedFolder(cache), 'package.json')) : undefined);

export async function findChromaBuild(cache: string, say: (line: string) => void): Promise<ChromaBuild> {
  // Asked first, because another server may finish installing while this one looks.
  const mayInstall = canInstallChroma(cache);
  let build = await installedChromaBuild(cache);
  if (!build && PINNED && mayInstall) {
    say(
      `The current Chroma build does not load on this system: installing build ${PINNED.version} into ${cache}.`,
    );
    await install(cache, pinnedFolder(cache), PINNED);
    build = await installedChromaBuild(cache);
  }
  if (build) return build;
  throw new StartupError('No Chroma build runs on this system. Start a Chroma server and set CHROMA_URL.');
}
