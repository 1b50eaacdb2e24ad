import { expect, onTestFinished, test } from 'vitest';
import { spyOn } from './support/http';
import { contentOf, ownServer } from './support/lifecycle';
import { hasSeaweed, startS3 } from './support/s3';
import { openAlerts, removeFromHome, restoreOnHost } from './support/wipes';

// CI installs SeaweedFS, so there it is never skipped.
test.skipIf(!hasSeaweed && !process.env.REQUIRE_SEAWEEDFS)(
  'S3 alone brings back a lost home, through an outage, and erasure reaches it',
  async () => {
    const s3 = await startS3();
    const network = await spyOn(s3.url);
    onTestFinished(network.close);
    const server = await ownServer({
      ...s3.settings,
      AWS_ENDPOINT_URL_S3: network.url,
      BULKHEAD_INDEX_LAYOUT: 'shared',
      BULKHEAD_WATCH_SECONDS: '1',
      BULKHEAD_ERASE_GRACE_HOURS: '0',
    });
    const api = server.operator.trpc;
    const [agent, doomed] = [await server.tenant(), await server.tenant()];
    await agent.push({ 'a.md': 'anchor' });
    await agent.remember('backed up');
    await api.backups.create.mutate();

    network.isDown = true;
    await agent.remember('during the outage');
    await expect(api.backups.create.mutate()).rejects.toThrow('The backup failed');
    await expect
      .poll(async () => (await openAlerts(server)).map(({ rule }) => rule).sort())
      .toEqual(['backup-failed', 'shipping-failed']);
    network.isDown = false;
    const segment = async () =>
      (await s3.keys()).find((key) => key.startsWith(`bulkhead/journal/${agent.slug}/`));
    await expect.poll(async () => s3.text(await segment())).toContain('during the outage');

    await server.stop('SIGKILL');
    await removeFromHome(server, 'db', 'index', 'journal', 'secret');
    expect((await restoreOnHost(server)).json()).toMatchObject({ memories: 2, chunks: 1, gaps: [] });
    await server.start();
    expect([await agent.remembered(), await contentOf(agent)]).toEqual([
      ['backed up', 'during the outage'],
      { 'a.md': 'anchor' },
    ]);

    expect((await s3.keys()).filter((key) => key.includes(doomed.slug))).toHaveLength(4);
    await api.tenants.erase.mutate({ tenant: doomed.slug, confirm: doomed.slug });
    await expect
      .poll(async () => (await api.jobs.list.query({ kind: 'erasure' })).items)
      .toMatchObject([{ status: 'succeeded' }]);
    expect((await s3.keys()).filter((key) => key.includes(doomed.slug))).toEqual([]);
  },
);
