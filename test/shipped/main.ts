// `npm run check:package`: installs Bulkhead outside the checkout, as a user would, and tries it out.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';
import getPort from 'get-port';
import { ROOT, scratchFolder } from '@/test/support/server';
import { plainEnvironment, tryOut } from './try-out';

const MAX_TARBALL_BYTES = 5e6;
const UNWANTED = /\.(test|spec)\.|\.map$|(^|\/)(cache|test|e2e|bench|chaos)\/|-main\.js$/;

const program = new Command('npm run check:package --')
  .argument('[source]', 'a tarball by its full path, or a git URL (default: what `npm pack` gives)')
  .option('--git', "install this checkout's last commit, by its git URL")
  .option('--global', 'install with --global --prefix instead of into a project')
  .option(
    '--running',
    'install nothing: try out the server at BULKHEAD_URL, with an operator token in BULKHEAD_TOKEN',
  )
  .parse();
const options = program.opts();

const scratch = scratchFolder();
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

// `npm run` hands down this project's folder and settings, which a user's own npm would not have.
const npmEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package_|config_(local_prefix|allow_scripts))/.test(name),
  ),
);
const npm = (cwd, ...args) =>
  execFileSync('npm', args, {
    cwd,
    env: npmEnvironment,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });

function pack() {
  npm(ROOT, 'pack', '--pack-destination', scratch, '--loglevel=warn');
  const tarball = join(scratch, readdirSync(scratch)[0]);
  const { size } = statSync(tarball);
  console.log(`Packed ${basename(tarball)}: ${(size / 1e6).toFixed(1)} MB.`);
  assert.ok(size < MAX_TARBALL_BYTES, 'The tarball has grown too large.');
  return tarball;
}

function install(source) {
  const target = join(scratch, 'installed');
  mkdirSync(target);
  if (options.global) {
    npm(scratch, 'install', '--global', '--prefix', target, source);
    return { folder: join(target, 'lib/node_modules/bulkhead'), command: join(target, 'bin/bulkhead') };
  }
  writeFileSync(join(target, 'package.json'), '{}');
  npm(target, 'install', source);
  return {
    folder: join(target, 'node_modules/bulkhead'),
    command: join(target, 'node_modules/.bin/bulkhead'),
  };
}

function checkContents(folder) {
  const files = readdirSync(folder, { recursive: true }).filter(
    (path) => !path.startsWith('node_modules') && statSync(join(folder, path)).isFile(),
  );
  // Routes may have any name.
  assert.deepEqual(
    files.filter((path) => UNWANTED.test(path.replace(/^\.next\/server\/app\/.*\//, ''))),
    [],
  );
  const buildFolders = [`"${ROOT}"`, `${ROOT}/node_modules`, `"${ROOT}/`, '_cacache'];
  const namesBuildFolder = (path) => {
    const content = readFileSync(join(folder, path));
    return buildFolders.some((name) => content.includes(name));
  };
  assert.deepEqual(files.filter(namesBuildFolder), []);
  console.log(`Installed ${files.length} files: no tests, no caches and no path of the build.`);
}

async function serveAndTryOut(command) {
  const operatorToken = randomBytes(24).toString('hex');
  const server = spawn(command, ['serve', '--json'], {
    cwd: scratch,
    env: {
      ...plainEnvironment,
      BULKHEAD_HOME: join(scratch, 'home'),
      BULKHEAD_BOOTSTRAP_TOKEN: operatorToken,
      PORT: String(await getPort({ host: '127.0.0.1' })),
    },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  try {
    const [ready] = await Promise.race([once(createInterface({ input: server.stdout }), 'line'), ended]);
    assert.equal(server.exitCode, null, 'The server did not start.');
    await tryOut({ command, url: JSON.parse(ready).url, operatorToken, scratch });
  } finally {
    server.kill();
    await ended;
  }
}

if (options.running) {
  const { BULKHEAD_URL: url, BULKHEAD_TOKEN: operatorToken } = process.env;
  if (!url || !operatorToken) program.error('--running needs BULKHEAD_URL and BULKHEAD_TOKEN.');
  await tryOut({ command: join(ROOT, 'bin/bulkhead'), url, operatorToken, scratch });
} else {
  const source = program.args[0] ?? (options.git ? `git+${pathToFileURL(ROOT)}` : pack());
  const { folder, command } = install(source);
  checkContents(folder);
  await serveAndTryOut(command);
}
