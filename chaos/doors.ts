// Sends one request through one door, and says in one form what came of it.
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Each tRPC procedure's REST route and, where it has one, MCP tool. */
const OPERATIONS = {
  ingest: ['POST /ingest', 'ingest_source_files'],
  search: ['POST /search', 'search'],
  'repos.list': ['GET /repos'],
  'repos.file': ['GET /repos/file'],
  'documents.get': ['GET /documents/{id}', 'get_document_by_id'],
  'indexing.status': ['GET /indexing'],
  'indexing.check': ['GET /tenants/{tenant}/index'],
  'memories.add': ['POST /memories', 'add_memory'],
  'memories.ofSession': ['GET /memories', 'get_session_memories'],
  'memories.search': ['POST /memories/search', 'query_raw_memories'],
  'memories.remove': ['DELETE /memories'],
  'memories.purgeSession': ['DELETE /memory-sessions', 'purge_session'],
  'tenants.create': ['POST /tenants'],
  'tokens.create': ['POST /tenants/{tenant}/tokens'],
  'tokens.revoke': ['DELETE /tenants/{tenant}/tokens/{id}'],
  'backups.create': ['POST /backups'],
  'audit.heads': ['GET /audit/heads'],
  'audit.verify': ['POST /audit/verify'],
};

const DOORS = {
  rest: {
    ask(operation, input) {
      const [method, route] = OPERATIONS[operation][0].split(' ');
      const path = `/api/v1${route.replace(/\{(\w+)\}/g, (_, name) => input[name])}`;
      if (method === 'POST') return { method, path, body: input };
      const query = Object.entries(input).filter(([name]) => !route.includes(`{${name}}`));
      return { method, path: `${path}?${new URLSearchParams(query)}` };
    },
    read: (body) => ({ value: body, message: body.message }),
  },
  trpc: {
    ask: (operation, body) => ({ method: 'POST', path: `/api/trpc/${operation}`, body }),
    read: ({ result, error }) => ({ value: result?.data, message: error?.message }),
  },
  mcp: {
    ask: (operation, input) => ({
      method: 'POST',
      path: '/mcp',
      body: {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: OPERATIONS[operation][1], arguments: input },
      },
    }),
    read({ result, error }) {
      if (!result?.isError) return { value: result?.structuredContent, message: error?.message };
      return { isToolError: true, message: result.content[0].text };
    },
  },
};

export const doorsOf = (operation) => [
  'rest',
  'rest',
  'trpc',
  ...(OPERATIONS[operation][1] ? ['mcp', 'mcp'] : []),
];

// A pool for each server, as a proxy keeps. Idle connections close well before the server would close them.
const agent = new Agent({ keepAlive: true, maxSockets: 20, timeout: 30_000 });

function exchange(url, token, { method, path, body }, signal) {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  return new Promise((resolve, reject) =>
    request(url + path, { method, headers, agent, signal }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body)),
  );
}

/** Never rejects. An outcome without a `status` is a connection that broke, or a wait that `hasHung`. */
export async function send({ url, door, token, operation, input, deadlineMs }) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), deadlineMs);
  let response;
  let raw;
  try {
    response = await exchange(url, token, DOORS[door].ask(operation, input), patience.signal);
    raw = await text(response);
  } catch (error) {
    return { hasHung: patience.signal.aborted, message: error.code ?? error.message, raw: '' };
  } finally {
    clearTimeout(timer);
  }
  const outcome = { status: response.statusCode, retryAfter: Number(response.headers['retry-after']), raw };
  try {
    return { ...outcome, ...DOORS[door].read(JSON.parse(/^data: (.*)$/m.exec(raw)?.[1] ?? raw)) };
  } catch {
    return outcome;
  }
}
