import { readdirSync, readFileSync } from 'node:fs';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { codesOf, ownServer } from './support/lifecycle';

const EXAMPLES = new URL('fixtures/compat/', import.meta.url);
const example = (number) =>
  JSON.parse(
    readFileSync(
      new URL(
        readdirSync(EXAMPLES).find((name) => name.startsWith(number)),
        EXAMPLES,
      ),
      'utf8',
    ),
  );

const about = { name: 'test', version: '1' };
const CLIENTS = {
  'opens with initialize': () => [new OldClient(about), OldTransport],
  'is stateless': () => [
    new Client(about, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    StreamableHTTPClientTransport,
  ],
};

test.each(Object.keys(CLIENTS))("the contract's examples, from an official client that %s", async (kind) => {
  const server = await ownServer();
  const acme = await server.tenant({ slug: 'acme' });
  const [client, Transport] = CLIENTS[kind]();
  await client.connect(
    new Transport(new URL('/kb/mcp', server.url), { requestInit: { headers: acme.headers } }),
  );
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    if (isError) return { failure: content[0].text };
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return structuredContent;
  }
  const ingest = (number) => call('ingest_source_files', example(number));

  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === 'ingest_source_files').outputSchema).toBeUndefined();
  expect(await call('get_ingestion_progress')).toMatchObject({
    status: 'idle',
    active: false,
    lastRunSummary: null,
  });

  const clean = {
    errors: [],
    skippedOversized: 0,
    tenantId: 'acme',
    durationMs: expect.any(Number),
    pending: 0,
  };
  expect(await ingest('01')).toMatchObject({ ...clean, ingested: 2, deleted: 0, embeddingsGenerated: 2 });
  expect(await ingest('01')).toMatchObject({ ...clean, ingested: 2, embeddingsGenerated: 0 });
  const firstId = '4343d557b024a109043c675e38842dc71e367bab1a3e28ebcf0d099c278129cb';
  expect(await call('get_document_by_id', { id: firstId })).toMatchObject({
    content: 'Ferries leave at 9.\n',
    metadata: {
      id: firstId,
      hash: firstId,
      tenantId: 'acme',
      repoSlug: 'acme/docs',
      visibility: 'team',
      source: 'a.md',
      type: 'doc-section',
      tenantConfigVersion: 0,
    },
  });

  expect(await ingest('02')).toMatchObject({ ...clean, ingested: 2, embeddingsGenerated: 2 });
  expect(
    await call('get_document_by_id', {
      id: 'b35d7c26e0e4f7d7779c95b090f5e35258b274e18ecb838db225534dc8699a2d',
    }),
  ).toMatchObject({
    metadata: {
      name: 'höhe',
      visibility: 'private',
      line_start: 4,
      hashInputs: '["name","className","content","line_start"]',
    },
  });
  expect(await call('get_class_hierarchy', { root: 'Tide' })).toEqual({ Tide: null, SpringTide: 'Tide' });
  expect(await call('get_class_hierarchy', { root: 'Moon' })).toEqual({ message: expect.any(String) });

  expect(await ingest('03')).toMatchObject({ ...clean, ingested: 1 });
  const ranked = await call('query_documents', { query: 'Where do lost things go?' });
  expect(ranked).toMatchObject({ topResult: 'wiki/lost-property' });
  expect(ranked.results.map(({ score }) => score)).toEqual(new Array(4).fill(expect.stringMatching(/^\d+$/)));
  expect(await call('query_documents', { query: 'ice', type: 'blog' })).toEqual({
    message: expect.any(String),
  });
  expect(await call('ask_knowledge_base', { query: 'When does the pier close?', limit: 1 })).toMatchObject({
    answer: expect.stringContaining('thicker than 4 cm'),
    references: [{ name: 'Winter', source: 'ops/winter.md', score: expect.any(Number) }],
    degraded: true,
  });
  expect((await call('search', { query: 'frozen harbour' })).results[0]).toMatchObject({
    sourcePath: 'ops/winter.md',
    lineStart: 1,
    lineEnd: 3,
  });

  expect(await ingest('04')).toMatchObject({ ...clean, ingested: 0, deleted: 2 });
  const spoofed = await ingest('05');
  expect([spoofed.ingested, spoofed.errors, codesOf(spoofed.warnings)]).toEqual([
    1,
    [],
    ['KB_STAMP_OVERWRITTEN'],
  ]);

  expect(await ingest('06')).toMatchObject({
    ingested: 1,
    errors: [
      { code: 'KB_FILE_PAYLOAD_INVALID', details: { fileIndex: 1, sourcePath: 'no-content.md' } },
      { code: 'KB_PARSER_NOT_REGISTERED', details: { fileIndex: 2, sourcePath: 'route.gpx' } },
      { code: 'KB_PARSED_CHUNK_EMBEDDING_REJECTED', details: { fileIndex: 3, chunkIndex: 0 } },
      {
        code: 'KB_PARSED_CHUNK_INVALID',
        details: { fileIndex: 4, chunkIndex: 0, errors: [{ field: 'rootKind' }] },
      },
    ],
  });
  const { count, documents } = await call('list_documents');
  expect([count, documents.map(({ metadata }) => `${metadata.tenantId} ${metadata.source}`).sort()]).toEqual([
    5,
    ['acme a.md', 'acme fares.md', 'acme ok.md', 'acme tide.py', 'acme tide.py'],
  ]);
  expect(await call('get_ingestion_progress')).toMatchObject({
    status: 'idle',
    lastRunSummary: { status: 'completed_with_errors', errorCount: 4 },
  });
  expect(await call('healthcheck')).toMatchObject({ status: 'healthy', details: [] });
  expect(await call('get_document_by_id', { id: 'f'.repeat(64) })).toEqual({ failure: 'No such document.' });
  expect(await call('search', {})).toEqual({ failure: expect.stringContaining('query') });
});
