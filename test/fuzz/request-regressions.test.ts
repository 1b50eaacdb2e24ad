import { beforeAll, describe, expect, test } from 'vitest';
import { codesOf, contentOf, record } from '@/test/support/lifecycle';
import { fuzzedServer } from './harness';
import { wideText } from './mutations';

const world = fuzzedServer();
let server;
let tenant;
beforeAll(async () => {
  ({ server } = world);
  tenant = await server.tenant();
});

describe('requests', () => {
  test('broken JSON at the tRPC door is a 400', async () => {
    for (const answer of [
      await tenant.send('POST', '/api/trpc/search', '{"query":'),
      await tenant.send('GET', '/api/trpc/search?input={'),
    ])
      expect(answer).toMatchObject({
        status: 400,
        text: expect.stringContaining('The input cannot be read'),
      });
  });

  test.each(['constructor', '__proto__', 'toString'])(
    'a query parameter named %s is ignored',
    async (name) => {
      expect((await tenant.rest('GET', `/repos?${name}=1`)).status).toBe(200);
    },
  );

  test("the OpenAPI document has every field of an error's body", async () => {
    const { schemas } = (await tenant.rest('GET', '/openapi.json')).body.components;
    const { body } = await tenant.rest('POST', '/search', {});
    const { properties } = schemas['error.BAD_REQUEST'];
    expect(Object.keys(properties)).toEqual(expect.arrayContaining(Object.keys(body)));
    expect(Object.keys(properties.data.properties)).toEqual(expect.arrayContaining(Object.keys(body.data)));
  });

  test.each(['9999-12-31T23:59:59-01:00', '0000-01-01T00:00:00Z'])(
    'the time %s is refused',
    async (expiresAt) => {
      await expect(server.agent(tenant.slug, { expiresAt })).rejects.toThrow('years 1 to 9999');
    },
  );

  test('a report that quotes a NUL or half a character is stored', async () => {
    const { errors, pushId } = await tenant.push(
      { 'a\0b': 'A.', 'c\ud800': 'C.', 'good.md': 'Good.' },
      { deleted: [{ '\0': '\udc00' }] },
    );
    expect(errors.map(({ details }) => details.tombstone ?? details.sourcePath)).toEqual([
      { '\\0': '\uFFFD' },
      'a\\0b',
      'c\uFFFD',
    ]);
    expect((await tenant.trpc.pushes.get.query({ id: pushId })).errors).toEqual(errors);
    expect(await contentOf(tenant)).toEqual({ 'good.md': 'Good.' });
  });

  test('the longest path in the longest repo is stored, and a longer one costs only its file', async () => {
    const repoSlug = wideText(200);
    const { errors } = await tenant.push(
      { [wideText(600)]: 'Fits.', [wideText(1000)]: 'Does not.' },
      { repoSlug },
    );
    expect(codesOf(errors)).toEqual(['KB_FILE_PAYLOAD_INVALID']);
    expect(await contentOf(tenant, repoSlug)).toEqual({ [wideText(600)]: 'Fits.' });
  });

  test('a class name too long for an index is cut, and still joins its children', async () => {
    const long = wideText(5000);
    const files = [
      { className: long, extends: 'Root' },
      { className: 'Leaf', extends: long },
    ].map((fields, at) => record(tenant.slug, { repoSlug: 'classes', name: `c${at}`, ...fields }));
    expect((await tenant.trpc.ingest.mutate({ files })).errors).toEqual([]);
    const hierarchy = await tenant.trpc.documents.classHierarchy.query({ root: 'Root' });
    expect(hierarchy[hierarchy.Leaf]).toBe('Root');
    expect(Buffer.byteLength(hierarchy.Leaf)).toBeLessThanOrEqual(2000);
  });
});
