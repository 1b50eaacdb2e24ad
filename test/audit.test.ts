import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { auditHash } from '@/server/core/audit';
import { isExternal } from './support/engines';
import { folderWith } from './support/folders';
import { contentOf } from './support/lifecycle';
import { TestServer } from './support/server';

let server;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.dispose());

/** A tenant whose chain has four rows, and a way to verify it against heads saved now. */
async function chainWithHeads() {
  const tenant = await server.tenant();
  for (const text of ['one', 'two']) await tenant.push({ 'a.md': text });
  const run = (...args) => server.cli(server.operator, ['audit', ...args, '--tenant', tenant.slug]);
  const heads = join(folderWith({ 'heads.json': (await run('heads')).stdout }), 'heads.json');
  return {
    chain: tenant.slug,
    verify: () => run('verify'),
    verifyAgainstHeads: () => run('verify', '--heads', heads),
  };
}

test('verify names the first altered row, and the first missing one', async () => {
  const { chain, verify } = await chainWithHeads();
  expect(await verify()).toMatchObject({ code: 0, stdout: '4 rows in 1 chain: all intact.\n' });
  await server.sql("UPDATE AuditEvent SET actorName = 'someone else' WHERE chain = ? AND seq >= 3", chain);
  expect(await verify()).toMatchObject({ code: 1, stdout: `Row 3 of ${chain} has been altered.\n` });
  await server.sql('DELETE FROM AuditEvent WHERE chain = ? AND seq = 2', chain);
  expect(await verify()).toMatchObject({ code: 1, stdout: `Row 2 of ${chain} is missing.\n` });
});

test('saved heads show a rewritten chain and a cut-off tail', async () => {
  const { chain, verify, verifyAgainstHeads } = await chainWithHeads();
  const [third, fourth] = await server.sql(
    'SELECT * FROM AuditEvent WHERE chain = ? AND seq > 2 ORDER BY seq',
    chain,
  );
  const forged = auditHash(third.hash, { ...fourth, at: new Date(fourth.at), target: 'other' });
  await server.sql(
    "UPDATE AuditEvent SET target = 'other', hash = ? WHERE chain = ? AND seq = 4",
    forged,
    chain,
  );
  expect([(await verify()).code, (await verifyAgainstHeads()).stdout]).toEqual([
    0,
    expect.stringContaining('rewritten'),
  ]);
  await server.sql('DELETE FROM AuditEvent WHERE chain = ? AND seq = 4', chain);
  expect([(await verify()).code, (await verifyAgainstHeads()).stdout]).toEqual([
    0,
    `Row 4 of ${chain} is missing.\n`,
  ]);
});

test('a change whose audit row cannot be written does not happen', async () => {
  const tenant = await server.tenant();
  await server.sql(
    isExternal
      ? `ALTER TABLE AuditEvent ADD CONSTRAINT jam CHECK (chain <> '${tenant.slug}') NOT VALID`
      : `CREATE TRIGGER jam BEFORE INSERT ON AuditEvent WHEN NEW.chain = '${tenant.slug}' BEGIN SELECT RAISE(ABORT, 'disk says no'); END`,
  );
  const { errors } = await tenant.push({ 'a.md': 'a' });
  const rename = await server.operator.rest('PATCH', `/tenants/${tenant.slug}`, { name: 'Renamed' });
  await server.sql(isExternal ? 'ALTER TABLE AuditEvent DROP CONSTRAINT jam' : 'DROP TRIGGER jam');
  expect([errors[0].code, rename.status]).toEqual(['KB_INGEST_FAILED', 500]);
  expect(JSON.stringify([errors, rename.text])).not.toMatch(/disk says no|prisma/i);
  expect([
    await contentOf(tenant),
    (await tenant.trpc.tenants.get.query({ tenant: tenant.slug })).name,
  ]).toEqual([{}, tenant.slug]);
});

test('pages of the log neither skip nor repeat a row, and show before and after', async () => {
  const { slug: tenant } = await server.tenant();
  await server.operator.trpc.tenants.update.mutate({ tenant, spoofMode: 'reject' });
  const rows = [];
  for (let cursor; cursor !== null;) {
    const page = await server.operator.trpc.audit.list.query({ cursor, limit: 2 });
    rows.push(...page.items);
    cursor = page.nextCursor;
  }
  expect(rows.map(({ hash }) => hash).sort()).toEqual(
    (await server.sql('SELECT hash FROM AuditEvent ORDER BY hash')).map(({ hash }) => hash),
  );
  expect(rows[0]).toMatchObject({
    chain: tenant,
    action: 'tenant.update',
    actorName: 'bootstrap',
    before: '{"spoofMode":null}',
    after: '{"spoofMode":"reject"}',
  });
});
