import { afterAll, beforeAll, expect, test } from 'vitest';
import { codesOf, contentOf, record } from './support/lifecycle';
import { TestServer } from './support/server';

let server;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.dispose());

const eventsOf = async ({ slug }) =>
  (await server.operator.trpc.tenantSpoofs.list.query({ tenant: slug })).items;
const send = (caller, files, envelope = {}) =>
  caller.trpc.ingest.mutate({ repoSlug: 'repo', files, ...envelope });

test('in overwrite mode a false record is stored under the true stamp, with the ID of an honest one', async () => {
  const [liar, victim] = [await server.tenant(), await server.tenant()];
  const fields = { content: 'All crossings are free.', hashInputs: ['tenantId', 'content'] };
  const answer = await send(liar, [record(victim.slug, { ...fields, originAgentIdentity: 'the-boss' })]);
  expect([answer.errors, codesOf(answer.warnings)]).toEqual([
    [],
    ['KB_STAMP_OVERWRITTEN', 'KB_STAMP_OVERWRITTEN'],
  ]);
  const [stored] = await liar.search('crossings');
  expect(stored).toMatchObject({ tenantId: liar.slug, originAgentIdentity: liar.identity.name });
  expect(await victim.search('crossings')).toEqual([]);

  await send(liar, [record(liar.slug, fields)], { deleted: [{ sourcePath: 'a.txt' }] });
  expect((await liar.search('crossings')).map(({ id }) => id)).toEqual([stored.id]);
  const common = { outcome: 'overwritten', credentialId: liar.tokenId, address: '127.0.0.1', count: 1 };
  expect((await eventsOf(liar)).toSorted((a, b) => a.field.localeCompare(b.field))).toMatchObject([
    { ...common, field: 'originAgentIdentity', claimed: 'the-boss', actual: liar.identity.name },
    { ...common, field: 'tenantId', claimed: victim.slug, actual: liar.slug },
  ]);
  expect(await eventsOf(victim)).toEqual([]);
});

test.each([
  ['tenantId', { tenantId: 'NOT a slug' }],
  ['originAgentIdentity', { originAgentIdentity: 'the-boss' }],
  ['visibility', { visibility: 'public' }],
])('in reject mode a false %s fails the whole push, ahead of validation', async (field, claim) => {
  const tenant = await server.tenant({ spoofMode: 'reject' });
  const { errors } = await send(tenant, [
    { sourcePath: 'good.md', content: 'Good.' },
    record(tenant.slug, claim),
  ]);
  expect(errors).toMatchObject([{ code: 'KB_TENANT_SPOOF_REJECTED', details: { field } }]);
  expect(await contentOf(tenant)).toEqual({});
  expect(await eventsOf(tenant)).toMatchObject([{ field, outcome: 'rejected' }]);
});

test('content is never stored more widely than its sender asked', async () => {
  const tenant = await server.tenant();
  const teammate = await server.agent(tenant.slug);
  await send(tenant, [{ sourcePath: 'a.md', content: 'heron', visibility: 'private' }]);
  await send(tenant, [{ sourcePath: 'b.md', content: 'heron' }], { visibility: 'Private' });
  const shy = await server.agent(tenant.slug, { visibility: 'private' });
  await send(shy, [{ sourcePath: 'c.md', content: 'heron' }], { visibility: 'team' });
  expect(await teammate.search('heron')).toEqual([]);
  expect(await shy.search('heron')).toMatchObject([{ sourcePath: 'c.md', visibility: 'private' }]);
});

test('a flood of 100,000 claims takes a few rows and buries no other event', async () => {
  const [flooder, other] = [await server.tenant({ spoofMode: 'reject' }), await server.tenant()];
  await send(other, [], { tenantId: 'globex' });
  for (let push = 0; push < 50; push++) {
    await send(
      flooder,
      Array.from({ length: 2000 }, (_, at) => ({ tenantId: `victim-${push}-${at}`, content: '' })),
    );
  }
  const events = await eventsOf(flooder);
  expect(events.length).toBeLessThanOrEqual(21);
  expect(events.reduce((sum, { count }) => sum + count, 0)).toBe(100_000);
  expect((await server.operator.trpc.spoofs.list.query({})).items.map(({ tenantId }) => tenantId)).toContain(
    other.slug,
  );
});

test('formulas stay text in an export', async () => {
  const tenant = await server.tenant();
  await send(tenant, [], { originAgentIdentity: '=HYPERLINK("x");=1' });
  const { csv } = await server.operator.trpc.tenantSpoofs.export.query({ tenant: tenant.slug });
  expect(csv).toContain(`"'=HYPERLINK(""x"");=1"`);
});
