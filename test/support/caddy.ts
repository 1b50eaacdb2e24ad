import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { expect, onTestFinished } from 'vitest';
import { folderWith } from './folders';
import { ROOT } from './server';

export const hasCaddy = spawnSync('caddy', ['version']).status === 0;

/** A real Caddy with the shipped Caddyfile, in front of `upstream`. */
export async function startCaddy(upstream, secretFile, variables = {}) {
  const folder = folderWith({});
  const port = await getPort({ host: '127.0.0.1' });
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    SITE_ADDRESS: `:${port}`,
    UPSTREAM_HOST: '127.0.0.1',
    UPSTREAM_PORT: new URL(upstream).port,
    PROXY_SECRET_FILE: secretFile,
    ...variables,
  };
  const adapted = execFileSync('caddy', ['adapt', '--config', join(ROOT, 'deploy/Caddyfile')], {
    env,
    stdio: 'pipe',
  });
  // The one change: it listens on loopback alone.
  const config = JSON.parse(adapted);
  config.apps.http.servers.srv0.listen = [`127.0.0.1:${port}`];
  writeFileSync(join(folder, 'caddy.json'), JSON.stringify(config));

  const child = spawn('caddy', ['run', '--config', join(folder, 'caddy.json')], { env });
  onTestFinished(() => child.kill('SIGKILL') && once(child, 'exit'));
  const caddy = { url: `http://127.0.0.1:${port}`, log: '' };
  child.stderr.on('data', (text) => {
    caddy.log += text;
  });
  await expect.poll(() => caddy.log).toContain('server running');
  return caddy;
}

/** Secrets as a deployment makes them. */
export function makeSecrets(folder) {
  execFileSync('sh', [join(ROOT, 'deploy/make-secrets.sh'), folder]);
  const file = (name) => join(folder, name);
  return { file, read: (name) => readFileSync(file(name), 'utf8') };
}
