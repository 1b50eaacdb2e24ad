// One server takes every kind of request, so that the last test sees all that they left.

import { expect, test } from 'vitest';
import { contentOf, ended, untilIndexed } from '@/test/support/lifecycle';
import { readEverything } from './harness';
import { acme, EARLIER, world } from './requests/world';
import './requests/content';
import './requests/parsers';
import './requests/operations';
import './requests/http';

test('all that was taken is indexed, can be read, and comes back from a backup', { timeout: 0 }, async () => {
  const { server } = world;
  await untilIndexed(acme);
  await readEverything(world, 'acme');
  expect(await contentOf(acme, 'earlier')).toEqual(EARLIER);
  const drill = () => ended(server, server.operator.trpc.backups.drill.mutate());
  expect(await drill()).toMatchObject({ status: 'succeeded', error: null });
  await server.operator.trpc.backups.create.mutate();
  expect(await drill()).toMatchObject({ status: 'succeeded', error: null });
});
