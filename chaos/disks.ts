// Disks that can be filled without touching the machine's own.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const INSIDE = 'CHAOS_OWN_MOUNTS';
const ROOMY_BYTES = 8 * 2 ** 30;
const SLACK_BYTES = 32 * 2 ** 20;
const TOP_UP_MS = 250;
const BALLAST = Buffer.alloc(2 ** 20);

const UNSHARE = ['--mount', ...(process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'])];

export const hasOwnMounts = process.env[INSIDE] === '1';

/** The trial mount exists only in a namespace that ends with the command. */
export const canHaveOwnMounts = () =>
  spawnSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0;

/** Runs this program again in a mount namespace, whose mounts no one else sees and which ends with it. */
export async function rerunWithOwnMounts(script, args) {
  const child = spawn('unshare', [...UNSHARE, process.execPath, script, ...args], {
    stdio: 'inherit',
    env: { ...process.env, [INSIDE]: '1' },
  });
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => child.kill(name));
  return (await once(child, 'exit'))[0] ?? 1;
}

function smallFileSystem(folder, cleanUp) {
  const resize = (bytes) => execFileSync('mount', ['-o', `remount,size=${bytes}`, folder]);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${ROOMY_BYTES}`, 'tmpfs', folder]);
  cleanUp(() => execFileSync('umount', ['--lazy', folder]));
  const ballast = join(folder, 'ballast');
  function takeWhatIsFree() {
    try {
      for (;;) appendFileSync(ballast, BALLAST);
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
    }
  }

  return () => {
    // Shrunk first, so that little has to be written.
    const { blocks, bfree, bsize } = statfsSync(folder);
    resize((blocks - bfree) * bsize + SLACK_BYTES);
    takeWhatIsFree();
    const timer = setInterval(takeWhatIsFree, TOP_UP_MS);
    return () => {
      clearInterval(timer);
      rmSync(ballast);
      resize(ROOMY_BYTES);
    };
  };
}

/** Writes then fail with EFBIG, not ENOSPC. */
function fileSizeLimit(writers, user) {
  const limit = (bytes) => {
    for (const pid of writers()) spawnSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`], user);
  };
  return () => {
    limit(0);
    // Twice, for a child that was born meanwhile.
    return () => ['unlimited', 'unlimited'].forEach(limit);
  };
}

/** Makes the folder. Gives a function that fills its disk, which gives one that frees it. */
export function fillableFolder(folder, writers, cleanUp, writersUser = {}) {
  mkdirSync(folder);
  return hasOwnMounts ? smallFileSystem(folder, cleanUp) : fileSizeLimit(writers, writersUser);
}
