import { TestServer } from '@/test/support/server';
import { medians, rounded, say } from './measure';

const counting = (rows) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})`;
const TIME = "strftime('%Y-%m-%dT%H:%M:%f+00:00', 1700000000 + i, 'unixepoch')";

/** The rows are written straight to SQL: through the API, a million would take the better part of an hour. */
async function deployment(logRows, chunks) {
  const server = await TestServer.start({ BULKHEAD_WATCH_SECONDS: '3600' });
  const { slug } = await server.tenant({ slug: 'acme' });
  const admin = await server.agent(slug, {
    scopes: ['admin', 'kb:read', 'kb:write', 'memory:read', 'memory:write'],
  });
  await admin.push({ 'README.md': 'Read me.' });
  await admin.remember('A note.');
  const [kb, memory] = (await server.sql('SELECT id FROM Scope ORDER BY substrate')).map(({ id }) => id);
  const tenant = "CASE i % 4 WHEN 0 THEN 'acme' ELSE 'tenant-' || (i % 4) END";
  const path = `'folder' || (i % 20) || '/file' || (i / 20 % ${chunks / 200}) || '.md'`;
  const chunkRows = (scope, repo, path, kind, details) => `INSERT INTO Chunk
    (scopeId, seq, id, repoSlug, sourcePath, ordinal, kind, name, textHash, byteCount, originId, originName, ingestedAt, details, content)
    SELECT '${scope}', i + 10, 'id' || i, ${repo}, ${path}, i * 10 / ${chunks}, '${kind}', 'name', 'hash' || i, 800, 'a', 'a', ${TIME}, '${details}', hex(randomblob(400)) FROM n`;
  for (const statement of [
    `${counting(logRows)} INSERT INTO AuditEvent SELECT ${tenant}, i + 100, ${TIME}, CASE i % 5 WHEN 0 THEN 'token.create' ELSE 'kb.push' END,
      'id', 'agent-' || (i % 7), 'token', '127.0.0.1', 'request', 'repo', NULL, '{"filesWritten":1}', hex(randomblob(32)) FROM n`,
    `${counting(logRows)} INSERT INTO SpoofEvent SELECT 'spoof_' || i, ${tenant}, CASE i % 3 WHEN 0 THEN 'visibility' ELSE 'tenantId' END, 'globex', 'acme',
      CASE i % 5 WHEN 0 THEN 'rejected' ELSE 'overwritten' END, 'token_' || (i % 7), 'agent', '127.0.0.1', 'request', 1, ${TIME}, ${TIME}, i % 3 = 1, NULL, NULL, NULL FROM n`,
    `${counting(chunks)} ${chunkRows(kb, "'repo'", path, 'doc-section', '{}')}`,
    `INSERT INTO File (scopeId, repoSlug, sourcePath, digest, chunkCount, byteCount, updatedAt)
      SELECT scopeId, repoSlug, sourcePath, '', count(*), sum(byteCount), max(ingestedAt) FROM Chunk WHERE scopeId = '${kb}' AND seq > 10 GROUP BY sourcePath`,
    `${counting(chunks)} ${chunkRows(memory, `'session' || (i % ${chunks / 10})`, "''", 'memory', '{"lengths":[100,100,100]}')}`,
    `INSERT INTO MemorySession SELECT scopeId, repoSlug, count(*), max(ingestedAt), 0 FROM Chunk WHERE scopeId = '${memory}' AND seq > 10 GROUP BY repoSlug`,
  ]) {
    await server.sql(statement);
  }
  return {
    server,
    operator: server.operator.trpc,
    member: admin.trpc,
    middle: new Date((1_700_000_000 + logRows / 2) * 1000).toISOString(),
  };
}

const tenant = 'acme';
const limit = 25;
const LISTS = {
  'audit log': ({ operator }) => operator.audit.list.query({ limit }),
  'audit log, middle page': ({ operator, middle }) =>
    operator.audit.list.query({ limit, cursor: `${Date.parse(middle)}~acme~0` }),
  'audit log by action': ({ operator }) => operator.audit.list.query({ limit, action: 'token.create' }),
  'audit log by actor': ({ operator }) => operator.audit.list.query({ limit, actor: 'agent-3' }),
  "a tenant's audit log": ({ member }) => member.tenantAudit.list.query({ tenant, limit }),
  "a tenant's audit log by a rare action": ({ member }) =>
    member.tenantAudit.list.query({ tenant, limit, action: 'tenant.create' }),
  "a tenant's audit log by a rare actor": ({ member }) =>
    member.tenantAudit.list.query({ tenant, limit, actor: 'bootstrap' }),
  'spoof log': ({ operator }) => operator.spoofs.list.query({ limit }),
  'spoof log, middle page': ({ operator, middle }) =>
    operator.spoofs.list.query({ limit, cursor: `${Date.parse(middle)}~spoof` }),
  'spoof log, open and rejected': ({ operator }) =>
    operator.spoofs.list.query({ limit, status: 'open', outcome: 'rejected' }),
  'spoof log by a field with no events': ({ operator }) =>
    operator.spoofs.list.query({ limit, field: 'repoSlug' }),
  'spoof log, open, by a field with no events': ({ operator }) =>
    operator.spoofs.list.query({ limit, status: 'open', field: 'repoSlug' }),
  'spoof log by token': ({ operator }) => operator.spoofs.list.query({ limit, credentialId: 'token_3' }),
  "a tenant's spoof log": ({ member }) => member.tenantSpoofs.list.query({ tenant, limit }),
  "a tenant's spoof log by a field with no events": ({ member }) =>
    member.tenantSpoofs.list.query({ tenant, limit, field: 'repoSlug' }),
  overview: ({ operator }) => operator.deployment.overview.query(),
  tenants: ({ operator }) => operator.tenants.list.query({ limit }),
  repos: ({ member }) => member.repos.list.query({}),
  'top folder': ({ member }) => member.repos.folder.query({ repo: 'repo' }),
  'a folder': ({ member }) => member.repos.folder.query({ repo: 'repo', path: 'folder7', limit: 5 }),
  "a file's chunks": ({ member }) => member.repos.file.query({ repo: 'repo', path: 'folder7/file3.md' }),
  pushes: ({ member }) => member.pushes.list.query({}),
  'memory sessions': ({ member }) => member.memories.sessions.query({ limit }),
  "a session's memories": ({ member }) => member.memories.ofSession.query({ sessionId: 'session7' }),
};

/** Each of the console's lists at 1,000 rows, and at a million log rows and 100,000 chunks and memories. */
export async function benchLists({ quick }) {
  say('Lists: filling two deployments…');
  const both = [
    await deployment(1000, 1000),
    await deployment(quick ? 100_000 : 1_000_000, quick ? 10_000 : 100_000),
  ];
  try {
    const lists = {};
    for (const [name, load] of Object.entries(LISTS)) {
      const [smallMs, largeMs] = await medians(both.map((side) => () => load(side)));
      lists[name] = {
        smallMs: rounded(smallMs),
        largeMs: rounded(largeMs),
        ratio: rounded(largeMs / smallMs),
      };
    }
    return { worstListRatio: Math.max(...Object.values(lists).map(({ ratio }) => ratio)), lists };
  } finally {
    for (const { server } of both) await server.dispose();
  }
}
