import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { codesOf, contentOf } from './support/lifecycle';
import {
  approved,
  BY_LINE,
  codesOfPush,
  LOG,
  newKey,
  parserPackage,
  pushTo,
  REFUSED,
  statusesOf,
  submit,
} from './support/parsers';
import { TestServer, unique } from './support/server';

let server;
let api;
beforeAll(async () => {
  server = await TestServer.start();
  api = server.operator.trpc;
});
afterAll(() => server.dispose());

const parsersUsedBy = async (caller) => [
  ...new Set(
    (await caller.trpc.documents.list.query({})).documents.map(
      ({ metadata }) => `${metadata.parserId} ${metadata.parserVersion}`,
    ),
  ),
];

describe('review', () => {
  test('only an approved version runs, and each decision is audited', async () => {
    const agent = await server.tenant();
    const first = await submit(agent, parserPackage());
    expect(await codesOfPush(agent)).toEqual(REFUSED);
    expect((await api.deployment.overview.query()).parsersAwaitingReview).toBe(1);
    await api.parsers.reject.mutate({ id: first.id, reason: 'Too broad.' });
    await expect(api.parsers.approve.mutate(first)).rejects.toThrow('is rejected');
    expect(await codesOfPush(agent)).toEqual(REFUSED);

    const second = await approved(server, agent, parserPackage({ version: '1.0.1' }));
    expect(await pushTo(agent, 'lines', LOG)).toMatchObject({ errors: [], ingested: 2, changedFiles: 1 });
    expect(await pushTo(agent, 'lines', LOG)).toMatchObject({ errors: [], ingested: 2, changedFiles: 0 });
    await api.parsers.revoke.mutate({ id: second.id, reason: 'Leaks.' });
    expect(await codesOfPush(agent)).toEqual(REFUSED);

    const actions = await server.sql(
      "SELECT action FROM AuditEvent WHERE chain = ? AND action LIKE 'parser.%' ORDER BY seq",
      agent.slug,
    );
    expect(actions.map(({ action }) => action.slice(7))).toEqual([
      'submit',
      'reject',
      'submit',
      'approve',
      'revoke',
    ]);
  });

  test('patterns choose a parser, a name overrules them, and a new version parses again', async () => {
    const agent = await server.tenant();
    await approved(server, agent, parserPackage());
    await agent.push({ 'deep/a.log': 'One.\nTwo.\n' }, { waitMs: 0 });
    expect(await parsersUsedBy(agent)).toEqual(['lines 1.0.0']);
    await approved(server, agent, parserPackage({ version: '2.0.0' }));
    await agent.push({ 'deep/a.log': 'One.\nTwo.\n' }, { waitMs: 0 });
    expect(await parsersUsedBy(agent)).toEqual(['lines 2.0.0']);
    expect(await statusesOf(agent)).toEqual(['approved', 'superseded']);
    await pushTo(agent, 'raw-text', { 'deep/a.log': 'One.\nTwo.\n' });
    expect(await parsersUsedBy(agent)).toEqual(['raw-text 1.0.0']);
  });

  test('a parser is given neither binary content nor a path with two contents', async () => {
    const agent = await server.tenant();
    await approved(server, agent, parserPackage());
    const files = [
      { sourcePath: 'a.log', content: 'AAEC', encoding: 'base64', parserId: 'lines' },
      ...['One.', 'Two.'].map((content) => ({ sourcePath: 'b.log', content })),
    ];
    const { errors } = await agent.trpc.ingest.mutate({ repoSlug: 'repo', files });
    expect(codesOf(errors)).toEqual(['KB_FILE_PAYLOAD_INVALID', 'KB_FILE_PAYLOAD_INVALID']);
    expect(await contentOf(agent)).toEqual({});
  });

  test("another tenant's parser looks unknown, and its id gives no hold on it", async () => {
    const [owner, stranger] = [await server.tenant(), await server.tenant()];
    const unknown = (await pushTo(stranger, 'lines', LOG)).errors;
    await approved(server, owner, parserPackage());
    expect((await pushTo(stranger, 'lines', LOG)).errors).toEqual(unknown);
    expect((await submit(stranger, parserPackage())).status).toBe('pending');
    await approved(
      server,
      stranger,
      parserPackage({ source: 'export default () => [{ content: "taken" }];' }),
    );
    await pushTo(owner, 'lines', LOG);
    expect((await contentOf(owner))['a.log']).toContain('The ferry leaves.');
  });

  test('shipped and installed ids are refused, and so are bad manifests and narrow tokens', async () => {
    const agent = await server.tenant();
    const id = unique('installed');
    await api.parsers.install.mutate(parserPackage({ id, patterns: [] }));
    expect(await codesOfPush(agent, id)).toEqual([]);
    await expect(submit(agent, parserPackage({ id }))).rejects.toThrow('an operator installed');
    await expect(submit(agent, parserPackage({ id: 'raw-text' }))).rejects.toThrow('ship with Bulkhead');
    await expect(submit(agent, parserPackage({ patterns: ['*a*a*a*b'] }))).rejects.toThrow('patterns.0');
    await expect(submit(agent, { ...parserPackage(), manifest: '{' })).rejects.toThrow(
      'parser.json is not JSON',
    );
    await expect(submit(await server.agent(agent.slug, { repos: ['one'] }), parserPackage())).rejects.toThrow(
      'whole tenant',
    );
  });

  test('a revoked parser leaves its files until they are removed or marked, and operators see no path', async () => {
    const [agent, twin] = [await server.tenant(), await server.tenant()];
    const { id } = await approved(server, agent, parserPackage());
    await approved(server, twin, parserPackage());
    await pushTo(twin, 'lines', LOG);
    await agent.push({ ...LOG, 'b.md': 'Plain.' }, { waitMs: 0 });
    await pushTo(agent, 'lines', { 'diary.log': 'Mine.' }, { visibility: 'private', repoSlug: 'diary' });
    await expect(api.parsers.cleanUp.mutate({ id, action: 'remove', confirm: 'lines' })).rejects.toThrow(
      'Revoke it first',
    );
    await api.parsers.revoke.mutate({ id, reason: 'Leaks.' });

    const { items } = await api.parsers.files.query({ id });
    expect(new Set(items)).toEqual(
      new Set([
        { tenantId: agent.slug, repoSlug: 'repo', files: 1, chunks: 2 },
        { tenantId: agent.slug, repoSlug: null, files: 1, chunks: 1 },
      ]),
    );
    const colleague = await server.agent(agent.slug);
    expect((await colleague.trpc.tenantParsers.files.query({ tenant: agent.slug, id })).items).toMatchObject([
      { sourcePath: 'a.log' },
    ]);

    await expect(api.parsers.cleanUp.mutate({ id, action: 'remove' })).rejects.toThrow('confirm');
    await api.parsers.cleanUp.mutate({ id, action: 'resync' });
    expect((await colleague.trpc.repos.list.query({})).items).toMatchObject([
      { needsResync: true, fileCount: 2 },
    ]);
    expect(await api.parsers.cleanUp.mutate({ id, action: 'remove', confirm: 'lines' })).toEqual({
      repos: 2,
      files: 2,
    });
    expect(Object.keys(await contentOf(agent))).toEqual(['b.md']);
    expect(await agent.search('ferry', { mode: 'keyword' })).toEqual([]);
    expect(await twin.search('ferry', { mode: 'keyword' })).toHaveLength(1);
  });
});

describe('integrity', () => {
  const CHANGES = { source: `${BY_LINE} `, manifest: parserPackage({ patterns: ['*'] }).manifest };

  async function trustedTenant() {
    const [agent, key] = [await server.tenant(), newKey()];
    const terms = { name: 'Publisher', publicKey: key.publicKey, tenants: [agent.slug] };
    return { agent, key, terms, keyId: (await api.publisherKeys.trust.mutate(terms)).id };
  }

  test.each(Object.entries(CHANGES))(
    'a changed %s needs a new review, breaks a signature, and is not loaded',
    async (part, changed) => {
      const { agent, key } = await trustedTenant();
      await expect(submit(agent, { ...key.sign(parserPackage()), [part]: changed })).rejects.toThrow(
        'signature does not match',
      );

      const original = await approved(server, agent, parserPackage());
      const next = await submit(agent, { ...parserPackage(), [part]: changed });
      expect(next.status).toBe('pending');
      await expect(api.parsers.approve.mutate({ id: next.id, digest: original.digest })).rejects.toThrow(
        'digest',
      );

      await server.sql(`UPDATE Parser SET ${part} = ? WHERE id = ?`, changed, original.id);
      expect((await pushTo(agent, 'lines', LOG)).errors).toMatchObject([
        { code: REFUSED[0], message: expect.stringContaining('does not match its digest') },
      ]);
      await server.sql(`UPDATE Parser SET ${part} = ? WHERE id = ?`, original.digest, next.id);
      await expect(api.parsers.approve.mutate(next)).rejects.toThrow('does not match its digest');
    },
  );

  test('a wrong key is refused: unknown, trusted for others, or posing as a trusted one', async () => {
    const [{ agent, keyId }, others] = [await trustedTenant(), await trustedTenant()];
    const forged = newKey().sign(parserPackage());
    await expect(submit(agent, forged)).rejects.toThrow('not trusted for this tenant');
    await expect(submit(agent, others.key.sign(parserPackage()))).rejects.toThrow(
      'not trusted for this tenant',
    );
    await expect(submit(agent, { ...forged, signature: { ...forged.signature, keyId } })).rejects.toThrow(
      'does not match',
    );
    expect(await statusesOf(agent)).toEqual([]);
  });

  test('a signed parser runs at once, until its key is removed or no longer names the tenant', async () => {
    const { agent, key, keyId, terms } = await trustedTenant();
    const signed = key.sign(parserPackage());
    expect(await submit(agent, signed)).toMatchObject({ origin: 'signed', status: 'approved' });
    expect(await codesOfPush(agent)).toEqual([]);
    expect(await api.publisherKeys.remove.mutate({ id: keyId })).toMatchObject({ parsersDisabled: 1 });
    expect(await codesOfPush(agent)).toEqual(REFUSED);
    await expect(submit(agent, signed)).rejects.toThrow('not trusted');

    await api.publisherKeys.trust.mutate(terms);
    await submit(agent, signed);
    expect(await codesOfPush(agent)).toEqual([]);
    await api.publisherKeys.trust.mutate({ ...terms, tenants: ['neo-shared'] });
    expect(await statusesOf(agent)).toEqual(['disabled', 'disabled']);
  });

  test('a signature does not undo a revocation', async () => {
    const { agent, key } = await trustedTenant();
    const { id } = await submit(agent, key.sign(parserPackage()));
    await api.parsers.revoke.mutate({ id, reason: 'Leaks.' });
    expect((await submit(agent, key.sign(parserPackage()))).status).toBe('pending');
  });
});
