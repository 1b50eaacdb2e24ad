import { join } from 'node:path';
import { generateIdentity } from 'age-encryption';
import { beforeAll, describe, expect, test } from 'vitest';
import { cipherOf } from '@/server/backup/cipher';
import { JournalReader } from '@/server/backup/journal-reader';
import { folderTarget } from '@/server/backup/target';
import { segmentName, toLine } from '@/server/core/journal-lines';
import { folderWith, writeFiles } from '@/test/support/folders';
import { contentOf, ended } from '@/test/support/lifecycle';
import { unique } from '@/test/support/server';
import {
  BUNDLE_FILES,
  bundleRows,
  envelopeOf,
  filesOfBackup,
  importFiles,
  readBackup,
  renamedExport,
} from './forgery';
import { fuzzedServer } from './harness';
import { asLines, wideText } from './mutations';

const world = fuzzedServer();
const { target } = world;
let server;
let tenant;
beforeAll(async () => {
  ({ server } = world);
  tenant = await server.tenant();
});

describe('bundles', () => {
  async function importMemory(metadata, fields = {}) {
    const owner = await server.tenant();
    const [row] = bundleRows('memories', owner.slug);
    const changed = { ...row, ...fields, metadata: { ...row.metadata, ...metadata } };
    const { error } = await importFiles(server, { [BUNDLE_FILES.memories]: asLines([changed]) });
    const { memories } = await owner.trpc.memories.ofSession.query({ sessionId: row.metadata.sessionId });
    return { error, memories };
  }

  test.each([1767229200, 1767229200000, 1767229200000000, '1767229200', '2026-01-01T02:00:00+01:00'])(
    'the time %j is read',
    async (timestamp) => {
      expect(await importMemory({ timestamp })).toMatchObject({
        error: null,
        memories: [{ timestamp: '2026-01-01T01:00:00.000Z' }],
      });
    },
  );

  test.each([null, 46023, 20260101010000, '01/02/2026', '2026-01-01T01:00:00'])(
    'the time %j is refused',
    async (timestamp) => {
      expect(await importMemory({ timestamp })).toEqual({
        error: expect.stringMatching(/line 1 of mc\/.*metadata.timestamp: must be a time/),
        memories: [],
      });
    },
  );

  test('a chunk that names no tenant is shown to none, until the operator names one', async () => {
    const [heir, stranger] = [await server.tenant(), await server.tenant()];
    const [{ id, metadata }] = bundleRows('chunks', heir.slug);
    const unowned = { id, metadata: { ...metadata, tenantId: undefined, content: 'egret73' } };
    const others = { id: 'other', metadata: { ...unowned.metadata, tenantId: 'No Slug', source: 'b.md' } };
    const files = { [BUNDLE_FILES.chunks]: asLines([unowned, others]) };
    const found = () =>
      Promise.all(
        [heir, stranger].map(async (agent) => (await agent.search('egret73', { mode: 'keyword' })).length),
      );
    expect((await importFiles(server, files)).result.notes).toEqual([expect.stringContaining('no owner')]);
    expect((await importFiles(server, files, { unownedTo: 'misspelt' })).error).toContain('is no tenant');
    expect(await found()).toEqual([0, 0]);
    await importFiles(server, files, { unownedTo: heir.slug });
    expect(await found()).toEqual([1, 0]);
  });

  test('a user whose name is no slug keeps their memories to themselves in the tenant that takes them', async () => {
    const heir = await server.tenant();
    const [row] = bundleRows('memories', heir.slug);
    const memory = { ...row, metadata: { ...row.metadata, userId: 'Not_A.Slug', response: 'egret74' } };
    await importFiles(server, { [BUNDLE_FILES.memories]: asLines([memory]) }, { unownedTo: heir.slug });
    const owner = await server.agent(heir.slug, { identity: 'Not_A.Slug' });
    expect([await owner.recall('egret74'), await heir.recall('egret74')]).toEqual([['egret74'], []]);
  });

  test('a number in quotes is read', async () => {
    expect((await importMemory({ amountToolCalls: '7' })).memories).toMatchObject([{ amountToolCalls: 7 }]);
  });

  test("a memory cannot take a summary's id", async () => {
    expect((await importMemory({}, { id: 'summary_a' })).error).toContain("only a summary's");
  });

  test('names that no index could hold, and a long run of blanks in a list, are imported', async () => {
    const slug = unique('tenant');
    const [[chunk], [summary]] = [bundleRows('chunks', slug), bundleRows('summaries', slug)];
    Object.assign(chunk.metadata, {
      visibility: 'private',
      originAgentIdentity: wideText(5000),
      className: wideText(5000),
    });
    summary.metadata.technologies = `a${' '.repeat(2e6)}b`;
    const job = await importFiles(server, {
      [BUNDLE_FILES.chunks]: asLines([chunk]),
      [BUNDLE_FILES.summaries]: asLines([summary]),
    });
    expect(job).toMatchObject({
      error: null,
      result: { tenants: [{ chunksRestored: 1, memoriesRestored: 1 }] },
    });
  });
});

describe('exports', () => {
  let exported;
  let envelope;
  beforeAll(async () => {
    const source = await server.tenant();
    await source.push({ 'a.md': 'Ferries leave at 9.\n' });
    await source.remember('At 9.', { visibility: 'team' });
    envelope = await envelopeOf();
    exported = await readBackup(
      join(target, (await server.operator.trpc.backups.export.mutate({ tenant: source.slug })).id),
      envelope,
    );
  });

  async function importChanged(change) {
    const slug = unique('copy');
    const copy = renamedExport(exported, slug);
    const pagesOf = (part) => copy.pages[`${slug}/${part}.jsonl.gz`];
    change({ pagesOf, rowOf: (part, table) => pagesOf(part).find((page) => page.table === table).rows[0] });
    return { slug, ...(await importFiles(server, await filesOfBackup(copy, envelope))) };
  }

  test('cannot plant an account for someone who has not signed in yet', async () => {
    const planted = {
      kind: 'person',
      email: 'a@example.test',
      passwordHash: 'x',
      issuer: 'proxy',
      subject: 'ada',
    };
    const { error } = await importChanged(({ rowOf }) =>
      Object.assign(rowOf('registry', 'identity'), planted),
    );
    expect(error).toContain('does not belong');
  });

  test('rows that only SQLite could hold are mended', async () => {
    const { slug, error } = await importChanged(({ rowOf }) => {
      for (const table of ['file', 'chunk']) rowOf('kb', table).sourcePath = wideText(1024);
      rowOf('kb', 'chunk').className = wideText(5000);
      rowOf('memory', 'chunk').originName = 'a\0b';
      rowOf('registry', 'token').expiresAt = '+010000-01-01T00:59:59.000Z';
    });
    expect(error).toBeNull();
    const reader = await server.agent(slug);
    expect(Object.values(await contentOf(reader))).toEqual(['Ferries leave at 9.\n']);
    expect((await reader.trpc.memories.ofSession.query({ sessionId: 'session' })).memories).toMatchObject([
      { originAgentIdentity: 'a b', response: 'At 9.' },
    ]);
    expect(
      (await server.operator.trpc.tokens.list.query({ tenant: slug })).items.map(
        ({ expiresAt }) => expiresAt,
      ),
    ).toContain('9999-12-31T23:59:59.999Z');
  });

  test.each([
    [
      'details: do not fit its kind',
      ({ rowOf }) => Object.assign(rowOf('memory', 'chunk'), { details: '{}' }),
    ],
    ['details: do not fit its kind', ({ rowOf }) => Object.assign(rowOf('kb', 'chunk'), { details: 'none' })],
    [
      'a chunk of another substrate',
      ({ rowOf }) => Object.assign(rowOf('memory', 'chunk'), { sourcePath: 'a.md' }),
    ],
    ['does not divide into its windows', ({ rowOf }) => Object.assign(rowOf('kb', 'vector'), { windows: 5 })],
    ['it has no rows', ({ pagesOf }) => pagesOf('kb').push({ table: 'file', rows: [] })],
    ['a scope twice', ({ pagesOf }) => pagesOf('kb').push(pagesOf('kb')[0])],
    ['a row twice', ({ pagesOf }) => pagesOf('kb').push(pagesOf('kb').at(-1))],
    ['0 of the 1 records', ({ pagesOf }) => pagesOf('memory').splice(1)],
  ])('a checksum that fits does not get past "%s"', async (cause, change) => {
    expect((await importChanged(change)).error).toContain(cause);
  });

  test('one that clashes with what is here leaves nothing behind', async () => {
    const { slug, error } = await importChanged(({ rowOf }) =>
      Object.assign(rowOf('registry', 'token'), { id: tenant.tokenId }),
    );
    expect(error).toMatch(/does not fit this deployment.*Nothing was changed/);
    expect(await server.sql('SELECT id FROM Tenant WHERE id = ?', slug)).toEqual([]);
  });

  async function failedHalfway() {
    const slug = unique('copy');
    writeFiles(
      join(server.home, 'imports', slug),
      await filesOfBackup(renamedExport(exported, slug), envelope),
    );
    const runImport = () => ended(server, server.operator.trpc.imports.start.mutate({ name: slug }));
    // Its one memory cannot be stored while this index stands.
    await server.sql(`CREATE UNIQUE INDEX obstacle ON Scope (tenantId) WHERE tenantId = '${slug}'`);
    expect((await runImport()).error).toContain('What it had added stays');
    await server.sql('DROP INDEX obstacle');
    return { slug, runImport };
  }

  test('one that failed halfway is not finished over what has been changed since', async () => {
    const { slug, runImport } = await failedHalfway();
    await server.agent(slug);
    expect((await runImport()).error).toContain('has been changed since');
  });

  test('one that failed halfway is finished by running it again, and only then is its slug taken', async () => {
    const { slug, runImport } = await failedHalfway();
    expect((await runImport()).error).toBeNull();
    expect(await (await server.agent(slug)).remembered()).toEqual(['At 9.']);
    for (const _ of ['second', 'third']) expect((await runImport()).error).toContain('is taken here');
  });

  test('large memories that pack as well as any can come back', async () => {
    const source = await server.tenant();
    const texts = [...'abcdef'].map((letter) => letter + ' '.repeat(999_000));
    for (const text of texts) await source.remember(text, { visibility: 'team' });
    const { id } = await server.operator.trpc.backups.export.mutate({ tenant: source.slug });
    const copy = renamedExport(await readBackup(join(target, id), envelope), unique('copy'));
    const { stream, file } = copy.manifest.parts.find(({ name }) => name === 'memory');
    expect(copy.pages[file].filter(({ table }) => table === 'chunk').map(({ rows }) => rows.length)).toEqual([
      5, 1,
    ]);
    expect((await importFiles(server, await filesOfBackup(copy, envelope))).error).toBeNull();
    expect(await (await server.agent(stream)).remembered()).toEqual(texts);
  });
});

describe('the journal', () => {
  const entry = (seq, operations = []) => ({
    version: 1,
    seq,
    at: '2027-01-01T00:00:00.000Z',
    kb: 0,
    memory: 0,
    operations,
  });
  const linesOf = (...entries) => Buffer.from(entries.map((sent) => toLine(JSON.stringify(sent))).join(''));

  async function seqsIn(files, ageKey = undefined) {
    const root = folderTarget(folderWith(files));
    const reader = new JournalReader(
      ['here', 'there'].map((folder) => ({ target: root, folder })),
      await cipherOf(ageKey),
    );
    const seqs = [];
    for await (const { seq } of reader.entries('acme', 0)) seqs.push(seq);
    return seqs;
  }

  test.each([
    ['without naming it', entry(1, [{ op: 'remove', table: 'token', key: {} }])],
    ['without naming it', entry(1, [{ op: 'remove', table: 'token', key: { id: { not: '' } } }])],
    ['id: Invalid input', entry(1, [{ op: 'memories.put', ownerId: '', rows: [{}] }])],
    ['their own owner', entry(1, [{ op: 'memories.move', ownerId: 'a', heirId: 'a', renamed: [] }])],
    ['version: Invalid input', null],
  ])('a line whose checksum fits is refused with "%s"', async (cause, sent) => {
    await expect(seqsIn({ [`here/acme/${segmentName(1)}`]: linesOf(sent) })).rejects.toThrow(
      new RegExp(`Line 1 of here/acme/.*${cause}`),
    );
  });

  test('a copy that cannot be decrypted is passed over only if another has all its entries', async () => {
    const ageKey = await generateIdentity();
    const { seal } = await envelopeOf(ageKey);
    const shipped = {
      [`there/acme/${segmentName(1)}.age`]: (await seal('.age', linesOf(entry(1), entry(2)))).subarray(0, -1),
      [`there/acme/${segmentName(3)}.age`]: await seal('.age', linesOf(entry(3))),
    };
    const withLocal = (...entries) =>
      seqsIn(
        {
          ...shipped,
          [`here/acme/${segmentName(1)}`]: linesOf(...entries),
          [`here/acme/${segmentName(3)}`]: linesOf(entry(3)),
        },
        ageKey,
      );
    expect(await withLocal(entry(1), entry(2))).toEqual([1, 2, 3]);
    await expect(withLocal(entry(1))).rejects.toThrow(/\.age in .* cannot be read/);
  });

  test('a line that is no entry does not stop a start', async () => {
    await tenant.push({ 'good.md': 'Good.' });
    await server.stop();
    writeFiles(server.home, { [`journal/${tenant.slug}/${segmentName(999_999)}`]: toLine('null') });
    await server.start();
    expect(await contentOf(tenant)).toEqual({ 'good.md': 'Good.' });
  });
});
