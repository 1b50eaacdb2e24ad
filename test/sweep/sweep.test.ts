import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { operations } from '@/server/routers/root';
import { LAYOUTS, untilIndexed, untilJobsEnd } from '@/test/support/lifecycle';
import { TestServer } from '@/test/support/server';
import { cases } from './cases';
import { doorsOf } from './doors';
import { deadEnd } from './remote-cases';
import { buildWorld, MARKER } from './world';

/** Written out, not derived from the product's tables, so that a wrong table shows. */
const TOO_WEAK = {
  'tenant:view': () => [],
  'tenant:inspect': (world) => [world.tokensWithout.get('admin'), world.reader],
  'tenant:manage': (world) => [world.tokensWithout.get('admin'), world.reader, world.auditor],
  'kb:progress': (world) => [world.tokensWithout.get('kb:read,kb:write'), world.operator, world.auditor],
  'kb:read': (world) => [
    world.tokensWithout.get('kb:read'),
    world.operator,
    world.auditor,
    world.server.operator,
  ],
  'kb:write': (world) => [world.tokensWithout.get('kb:write'), world.reader, world.operator, world.auditor],
  'memory:read': (world) => [world.tokensWithout.get('memory:read'), world.operator, world.auditor],
  'memory:write': (world) => [
    world.tokensWithout.get('memory:write'),
    world.reader,
    world.operator,
    world.auditor,
  ],
  self: () => [],
  account: (world) => [world.owner, world.server.operator],
  'deployment:inspect': (world) => [world.owner, world.admin, world.otherAgent, world.otherAdmin],
  'deployment:manage': (world) => [
    world.owner,
    world.admin,
    world.otherAgent,
    world.otherAdmin,
    world.auditor,
  ],
  public: () => [],
};

const isInTenant = ({ permission }) => /^(tenant|kb|memory):/.test(permission);

function rightfulCaller(world, { permission, path }) {
  if (cases[path].as) return world[cases[path].as];
  if (permission === 'public') return world.server.nobody;
  return permission.startsWith('deployment:')
    ? world.operator
    : permission === 'account'
      ? world.admin
      : world.owner;
}

test('every operation has a case, and every case an operation', () => {
  expect(Object.keys(cases).sort()).toEqual(operations.map(({ path }) => path).sort());
});

describe.each(LAYOUTS)('in the %s layout', (layout) => {
  let world;
  beforeAll(async () => {
    const gitHost = await deadEnd();
    world = await buildWorld(
      await TestServer.start({
        BULKHEAD_INDEX_LAYOUT: layout,
        BULKHEAD_PROXY_SECRET: 's'.repeat(32),
        BULKHEAD_GIT_HOSTS: `127.0.0.1:${gitHost.port}`,
      }),
    );
  });
  afterAll(() => world.server.dispose());

  test('the doors offer nothing but these operations', async () => {
    const { paths } = (await world.server.nobody.rest('GET', '/openapi.json')).body;
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    expect(routes.sort()).toEqual(operations.map(({ route }) => route).sort());
    const { tools } = (
      await world.owner.send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' })
    ).body.result;
    expect(tools.map(({ name }) => name)).toEqual(operations.flatMap(({ tool }) => tool?.name ?? []));
  });

  test.each(operations.map((operation, at) => [operation.path, operation, at]))(
    '%s',
    async (_, operation, at) => {
      const { server, tenant, other } = world;
      const { input: inputFor, secret, worksOnce } = cases[operation.path];
      const good = { ...(isInTenant(operation) && { tenant }), ...(await inputFor(world)) };
      const input = secret ? { ...good, [secret]: '0'.repeat(64) } : good;
      const victimsAudit = () => server.sql('SELECT count(*) FROM AuditEvent WHERE chain = ?', tenant);
      const victimsAuditBefore = await victimsAudit();
      // An address for each operation, so that these refusals do not add up to a throttle.
      for (const caller of [world.revoked, server.nobody]) {
        Object.assign(caller.headers, {
          'x-bulkhead-proxy-secret': 's'.repeat(32),
          'x-forwarded-for': `192.0.2.${at}`,
        });
      }

      for (const [door, call] of doorsOf(operation)) {
        async function expectRefusal(caller, sent, status) {
          const outcome = await call(caller, sent);
          expect(outcome.status, `${door}: ${outcome.text}`).toBeOneOf([
            status,
            ...(door.endsWith('mcp') && status !== 401 ? ['failed'] : []),
          ]);
          expect(outcome.message).not.toMatch(/server failed/);
          expect(outcome.text).not.toContain(MARKER);
          return outcome;
        }

        if (operation.permission !== 'public') await expectRefusal(server.nobody, input, 401);
        else if (secret) await expectRefusal(server.nobody, input, 404);
        await expectRefusal(world.revoked, input, 401);
        for (const caller of TOO_WEAK[operation.permission](world)) await expectRefusal(caller, input, 403);

        for (const outsider of [world.otherAgent, world.otherAdmin]) {
          if (isInTenant(operation)) {
            const foreign = await expectRefusal(outsider, input, 404);
            expect(foreign).toEqual(await call(outsider, { ...input, tenant: 'no-such-tenant' }));
          }
          // In its own tenant, with the victim's ids.
          const { status, text } = await call(
            outsider,
            isInTenant(operation) ? { ...input, tenant: other } : input,
          );
          expect(status, `${door}: ${text}`).toBeOneOf([
            200,
            403,
            404,
            'failed',
            ...(worksOnce ? [409] : []),
          ]);
          if (input.id) expect(status).not.toBe(200);
          // Its own logs may repeat the repo name that it sent.
          const learnt = text.replaceAll(world.repo, '');
          for (const victims of [
            MARKER,
            tenant,
            world.chunk.id,
            world.chunk.scope,
            world.memoryScope,
            world.pushId,
            world.owner.tokenId,
          ]) {
            expect(learnt, door).not.toContain(victims);
          }
        }
      }
      expect(await victimsAudit()).toEqual(victimsAuditBefore);

      // The same input works for the right caller, so the refusals above were not about the input.
      const auditBefore = new Set((await server.sql('SELECT hash FROM AuditEvent')).map(({ hash }) => hash));
      const doors = doorsOf(operation);
      const isQuery = operation.procedure._def.type === 'query';
      for (const [door, call] of isQuery ? doors : [doors[LAYOUTS.indexOf(layout)]]) {
        const { status, text } = await call(rightfulCaller(world, operation), good);
        expect(status, `${door}: ${text}`).toBe(200);
        // Operators see counts and logs, but no content.
        if (operation.permission.startsWith('deployment:')) expect(text).not.toContain('harbour code');
      }
      const actions = (await server.sql('SELECT * FROM AuditEvent'))
        .filter(({ hash }) => !auditBefore.has(hash))
        .map(({ action }) => action);
      await untilJobsEnd(server);
      if (isQuery) expect(actions).toEqual([]);
      else if (!cases[operation.path].changesNothing)
        expect(actions).toContainEqual(operation.event ?? expect.any(String));
      await untilIndexed(world.owner);
    },
  );

  test('no secret reached the log or the audit rows', async () => {
    const written = world.server.output + JSON.stringify(await world.server.sql('SELECT * FROM AuditEvent'));
    expect(written).not.toMatch(/bh_[0-9a-f]{20}|correct horse|scrypt\$/);
    expect(written).not.toContain(world.server.bootstrapToken);
    expect(world.server.output).not.toContain(MARKER);
  });
});
