import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect } from 'vitest';
import { Caller } from '@/test/support/caller';
import { unique } from '@/test/support/server';

/** A port of the test's own that hangs up on every pull. */
export async function deadEnd() {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address();
}

const terms = ({ server }) => ({
  repoSlug: unique('pulled'),
  url: `https://${server.settings.BULKHEAD_GIT_HOSTS}/repo.git`,
  branch: 'main',
  everyMinutes: null,
});

async function newRemote(world) {
  const { owner, tenant, server } = world;
  const { id, webhookSecret } = await owner.trpc.remotes.create.mutate({ tenant, ...terms(world) });
  await expect.poll(() => server.sql('SELECT 1 FROM Pull WHERE remoteId = ?', id)).toHaveLength(1);
  world.gitHost = new Caller(server.url, { 'x-gitlab-token': webhookSecret });
  return { id };
}

export const remoteCases = {
  'remotes.list': { input: () => ({}) },
  'remotes.create': { input: terms, worksOnce: true },
  'remotes.pull': { input: newRemote },
  'remotes.remove': { input: newRemote },
  'remotes.webhook': { input: newRemote, as: 'gitHost', changesNothing: true },
};
