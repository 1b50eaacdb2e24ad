import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import getPort from 'get-port';
import { progressBar } from '@/cli/output';
import { TestServer } from '@/test/support/server';

const TENANT = 'eval';

/** Runs the built server on a home that may be kept between runs, so that nothing is embedded twice. */
export async function inHome(settings, work) {
  const home = settings.BULKHEAD_HOME;
  const tokenFile = join(home, 'operator-token');
  mkdirSync(home, { recursive: true });
  if (!existsSync(tokenFile)) writeFileSync(tokenFile, randomBytes(24).toString('hex'), { mode: 0o600 });
  const token = readFileSync(tokenFile, 'utf8');
  const port = await getPort({ host: '127.0.0.1' });
  const server = new TestServer();
  rmdirSync(server.home);
  server.url = `http://127.0.0.1:${port}`;
  server.settings = { ...settings, BULKHEAD_BOOTSTRAP_TOKEN: token, PORT: String(port) };
  server.operator = server.as(token);
  await server.start();
  try {
    const isNew = (await server.operator.rest('GET', `/tenants/${TENANT}`)).status === 404;
    return await work(await (isNew ? server.tenant({ slug: TENANT }) : server.agent(TENANT)), server);
  } finally {
    await server.stop();
  }
}

export async function untilEmbedded(agent) {
  const bar = progressBar('Embedding', 'chunks');
  try {
    for (let total = 0; ; await setTimeout(1000)) {
      const { pending, stoppedBecause } = await agent.trpc.indexing.status.query({});
      if (pending === 0) return;
      if (stoppedBecause) throw new Error(stoppedBecause);
      total = Math.max(total, pending);
      bar.update(total - pending, total);
    }
  } finally {
    bar.stop();
  }
}

/** A degraded answer would be measured as the wrong mode. */
export async function ask(agent, request) {
  const { results, degradedReason } = await agent.trpc.search.query(request);
  if (degradedReason) throw new Error(degradedReason);
  return results;
}
