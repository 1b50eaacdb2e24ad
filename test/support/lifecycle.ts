import { expect, onTestFinished } from 'vitest';
import { startMockEmbedder } from './embedder';
import { TestServer } from './server';

export const LAYOUTS = ['partitioned', 'shared'];

/** A server for this test alone. */
export async function ownServer(settings = {}) {
  const server = await TestServer.start(settings);
  onTestFinished(() => server.dispose());
  return server;
}

export async function serverWithMockEmbedder(settings = {}) {
  const embedder = await startMockEmbedder();
  onTestFinished(embedder.close);
  return { embedder, server: await ownServer({ ...embedder.settings, ...settings }) };
}

export const untilIndexed = (caller) =>
  expect.poll(async () => (await caller.trpc.indexing.status.query({})).pending).toBe(0);

/** Every tenant's files and memories. A search waits only three seconds for a memory's vector. */
export const untilAllIndexed = (server) => expect.poll(() => server.sql('SELECT 1 FROM Backlog')).toEqual([]);

export const pathsOf = (results) => results.map(({ sourcePath }) => sourcePath);
export const codesOf = (notices) => notices.map(({ code }) => code);

/** A `parsed-chunk-v1` record. */
export const record = (tenantId, fields) => ({
  schemaVersion: '1.0.0',
  tenantId,
  repoSlug: 'repo',
  rootKind: 'bare-repo',
  sourcePath: 'a.txt',
  content: '',
  hashInputs: ['name', 'content'],
  parserId: 'test',
  parserVersion: '1.0.0',
  kind: 'doc-section',
  name: 'piece',
  ...fields,
});

/** All that a repo holds, as `{ path: text }`. */
export async function contentOf(caller, repo = 'repo') {
  const files = {};
  for (let offset = 0, total = 1; offset < total; offset += 1000) {
    const page = await caller.trpc.documents.list.query({ offset, limit: 1000 });
    total = page.total;
    for (const { metadata, content } of page.documents) {
      if (metadata.repoSlug !== repo) continue;
      files[metadata.sourcePath] ??= [];
      files[metadata.sourcePath].push({ content, line: metadata.line_start });
    }
  }
  const inOrder = (chunks) => chunks.sort((a, b) => a.line - b.line).map(({ content }) => content);
  return Object.fromEntries(Object.entries(files).map(([path, chunks]) => [path, inOrder(chunks).join('')]));
}

export const untilJobsEnd = (server) =>
  expect.poll(() => server.sql("SELECT id FROM Job WHERE status = 'running'"), { interval: 20 }).toEqual([]);

/** Waits for a job that has been started, and gives it as it ended. */
export async function ended(server, starting) {
  const { id } = await starting;
  await untilJobsEnd(server);
  return server.operator.trpc.jobs.get.query({ id });
}
