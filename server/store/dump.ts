import type { Substrate } from '@/server/core/access';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { DeploymentGrant } from '@/server/core/grant';
import { sha256 } from '@/server/core/ids';
import type { JournalHead } from '@/server/core/journal-entry';
import {
  encodeRow,
  type Fields,
  KEYS,
  REGISTRY_TABLES,
  type RegistryTable,
  type Table,
} from '@/server/core/rows';
import type { Database, Sql } from './database';
import { heldBy } from './losses';
import { chunkPages, tablePages } from './tables';

export interface RowPage {
  table: Table;
  rows: Fields[];
}

const DEPLOYMENT_ONLY: RegistryTable[] = ['alertRule', 'webhook', 'publisherKey', 'modelChoice'];
const OF_EITHER: RegistryTable[] = ['identity', 'token', 'parser'];

/** The rows of a table that `streamOf` sends to a stream, or undefined if there can be none. */
export function rowsOfStream(table: RegistryTable, stream: string): object | undefined {
  const isDeployment = stream === DEPLOYMENT_CHAIN;
  if (table === 'tenant') return isDeployment ? { status: 'deleted' } : { id: stream };
  if (table === 'auditEvent') return { chain: stream };
  if (DEPLOYMENT_ONLY.includes(table)) return isDeployment ? {} : undefined;
  if (!isDeployment) return { tenantId: stream };
  return OF_EITHER.includes(table) ? { tenantId: null } : undefined;
}

export async function* registryPages(sql: Sql, stream: string, { agentTokensOnly = false } = {}) {
  for (const table of REGISTRY_TABLES) {
    const where = rowsOfStream(table, stream);
    if (!where) continue;
    if (table === 'token' && agentTokensOnly) Object.assign(where, { identity: { tenantId: stream } });
    for await (const rows of tablePages(sql, table, where, KEYS[table].at(-1) as string))
      yield { table, rows };
  }
}

async function* contentPages(sql: Sql, tenantId: string, substrate: Substrate): AsyncGenerator<RowPage> {
  async function* pages(table: Table, where: object, column: string) {
    for await (const rows of tablePages(sql, table, where, column)) yield { table, rows };
  }
  for (const scope of await sql.scope.findMany({ where: { tenantId, substrate } })) {
    const where = { scopeId: scope.id };
    yield { table: 'scope', rows: [scope] };
    yield* pages('repo', where, 'slug');
    for (const { repoSlug } of await sql.file.groupBy({ by: ['repoSlug'], where }))
      yield* pages('file', { ...where, repoSlug }, 'sourcePath');
    yield* pages('chunk', where, 'seq');
    yield* pages('vector', where, 'textHash');
  }
}

/** The people whom a tenant's export needs, without what lets them in. */
async function* memberPages(sql: Sql, tenantId: string): AsyncGenerator<RowPage> {
  const people = await sql.identity.findMany({ where: { memberships: { some: { tenantId } } } });
  yield {
    table: 'identity',
    rows: people.map((person) => ({
      ...person,
      passwordHash: null,
      deploymentRole: null,
      vouchedRoles: null,
      vouchedAt: null,
    })),
  };
}

async function* encoded(pages: AsyncIterable<RowPage>): AsyncGenerator<RowPage> {
  for await (const { table, rows } of pages) yield { table, rows: rows.map((row) => encodeRow(table, row)) };
}

/** Sums up what has no other source, whatever order it is read in: who may do what, and every memory. */
export async function fingerprint(sql: Sql, stream: string) {
  let [sum, rows] = [0n, 0];
  const add = (facts: unknown) => {
    sum += BigInt(`0x${sha256(JSON.stringify(facts))}`);
    rows += 1;
  };
  for await (const page of encoded(registryPages(sql, stream))) {
    // Neither is journalled: spoof events, and when a token was last used.
    if (page.table !== 'spoofEvent') for (const { lastUsedAt, ...row } of page.rows) add(row);
  }
  for (const { id, ownerId } of await sql.scope.findMany({
    where: { tenantId: stream, substrate: 'memory' },
  })) {
    for await (const page of chunkPages(sql, id))
      for (const row of page) add([ownerId, encodeRow('chunk', row)]);
  }
  return { digest: sum.toString(16), rows };
}

/** The journal's heads stand in for ledger rows that have been wiped. */
async function dumpOf(sql: Sql, heads: Map<string, JournalHead> | undefined) {
  const ledgers = new Map(heads);
  for (const ledger of await sql.ledger.findMany()) ledgers.set(ledger.stream, ledger);
  const tenants = await sql.tenant.findMany({
    where: { status: { not: 'deleted' } },
    select: { id: true },
    orderBy: { id: 'asc' },
  });
  return {
    tenantIds: tenants.map(({ id }) => id),
    ledger: (stream: string) => ledgers.get(stream) ?? { seq: 0, kb: 0, memory: 0 },

    /** Whether some of what the tenant was told is stored is not there to be backed up. */
    async isShort(tenantId: string, substrate: Substrate) {
      if ((await heldBy(sql, tenantId, substrate)) < (ledgers.get(tenantId)?.[substrate] ?? 0)) return true;
      return (
        substrate === 'kb' &&
        (await sql.repo.count({ where: { scope: { tenantId }, expectedChunks: { not: null } } })) > 0
      );
    },

    registry: (stream: string, isExport: boolean) =>
      encoded(registryPages(sql, stream, { agentTokensOnly: isExport })),
    content: (tenantId: string, substrate: Substrate) => encoded(contentPages(sql, tenantId, substrate)),
    members: (tenantId: string) => encoded(memberPages(sql, tenantId)),
    fingerprint: (stream: string) => fingerprint(sql, stream),
  };
}

export type Dump = Awaited<ReturnType<typeof dumpOf>>;

/** Reads the whole deployment as of one moment, for a backup. No operation returns what it reads. */
export const withDump = <Result>(
  database: Database,
  _grant: DeploymentGrant,
  work: (dump: Dump) => Promise<Result>,
) => database.snapshot(async (sql) => work(await dumpOf(sql, database.journal?.heads)));
