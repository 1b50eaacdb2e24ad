import { mapValues, range } from 'es-toolkit';
import { operations } from '@/server/routers/root';
import { runCli } from '@/test/support/server';
import { doorsOf } from '@/test/sweep/doors';
import { chromaBuild } from './chroma';
import { loadDeployment } from './deployment';
import { medians, rounded, say, timed } from './measure';
import { untilIndexed } from './pieces';
import { workload } from './workload';

const DOORS = { tRPC: 'tRPC', REST: 'REST', '/mcp': 'MCP' };
const PAGES = ['', '/search', '/repos', '/memories', '/audit'];
const MEMORIES_PER_CHUNK = 0.1;
const repo = 'packages';

const memory = (nextQuery, sessionId = 'session-0') => ({
  prompt: nextQuery(),
  thought: nextQuery(),
  response: nextQuery(),
  sessionId,
});

/** What each operation is sent, for one tenant. */
const inputsFor = ({ slug: tenant, path, id }, nextQuery) => ({
  me: () => ({}),
  search: () => ({ query: nextQuery() }),
  'documents.query': () => ({ query: nextQuery() }),
  'documents.ask': () => ({ query: nextQuery() }),
  'documents.list': () => ({ limit: 20 }),
  'documents.get': () => ({ id }),
  'documents.classHierarchy': () => ({ root: 'Error' }),
  'repos.list': () => ({}),
  'repos.folder': () => ({ repo }),
  'repos.file': () => ({ repo, path }),
  ingest: () => ({ repoSlug: 'notes', files: [{ sourcePath: 'notes.md', content: nextQuery() }] }),
  'memories.add': () => memory(nextQuery, 'timed'),
  'memories.search': () => ({ query: nextQuery() }),
  'memories.ofSession': () => ({ sessionId: 'session-0' }),
  'tenants.usage': () => ({ tenant }),
  'tenantAudit.verify': () => ({ tenant }),
});

function succeeding({ status, text, code, stderr }) {
  if (status !== 200 && code !== 0) throw new Error(text ?? stderr);
}

async function furnish(server, slug, chunks, nextQuery) {
  const scopes = ['admin', 'kb:read', 'kb:write', 'memory:read', 'memory:write'];
  const agent = await server.agent(slug, { scopes });
  for (const session of range((chunks * MEMORIES_PER_CHUNK) / 10))
    await Promise.all(
      range(10).map(() => agent.trpc.memories.add.mutate(memory(nextQuery, `session-${session}`))),
    );
  const [{ id, sourcePath: path }] = await agent.search(nextQuery());
  return { slug, agent, id, path, person: await server.person({ tenant: slug, role: 'admin' }) };
}

/** Everyday operations through each door, for a tenant of 200 chunks and a large one. Cells are "small / large", in ms. */
export async function benchDoors(options, cleanUp) {
  const load = workload(options.quick ? 0.1 : 0.5);
  const tenants = new Map(['small-0', 'large'].map((slug) => [slug, load.tenants.get(slug)]));
  say(`Doors: tenants of ${[...tenants.values()].map(({ length }) => length).join(' and ')} chunks…`);
  const { settings } = await chromaBuild(options, cleanUp).forBulkhead();
  const { server } = await loadDeployment(tenants, settings, cleanUp);
  const nextQuery = load.queries();
  const sides = [];
  for (const [slug, { length }] of tenants) sides.push(await furnish(server, slug, length, nextQuery));
  await untilIndexed(server);

  const doors = {};
  const note = (row, door, times) => {
    doors[row] = { ...doors[row], [door]: times.map(rounded).join(' / ') };
  };
  const both = (call, rounds) =>
    medians(
      sides.map((side) => () => call(side).then(succeeding)),
      rounds,
    );
  for (const path of Object.keys(inputsFor({}, nextQuery))) {
    for (const [door, call] of doorsOf(operations.find((operation) => operation.path === path))) {
      if (door in DOORS)
        note(
          path,
          DOORS[door],
          await both((side) => call(side.agent, inputsFor(side, nextQuery)[path]()), 16),
        );
    }
  }
  const commands = {
    me: () => ['whoami'],
    search: () => ['search', nextQuery()],
    'repos.list': () => ['repo', 'list'],
  };
  for (const [path, words] of Object.entries(commands))
    note(path, 'CLI', await both(({ agent }) => server.cli(agent, words()), 5));
  for (const page of PAGES) {
    async function load({ slug, person }) {
      const response = await fetch(`${server.url}/t/${slug}${page}`, {
        headers: person.headers,
        redirect: 'error',
      });
      return { status: response.status, text: await response.text() };
    }
    note(`page /t/…${page}`, 'HTML', await both(load, 8));
  }

  const startMs = await server.stop().then(() => timed(() => server.start()));
  const once = {
    'backups.export': ({ slug }) => server.operator.trpc.backups.export.mutate({ tenant: slug }),
    'repos.remove': ({ agent }) => agent.trpc.repos.remove.mutate({ repo, confirm: repo }),
  };
  for (const [path, call] of Object.entries(once)) {
    const times = [];
    for (const side of sides) times.push(await timed(() => call(side)));
    note(path, 'tRPC', times);
  }
  const [cliStartMs] = await medians([() => runCli(['--version'])], 5);
  return { ...mapValues({ startMs, cliStartMs }, rounded), doors };
}
