import type { Substrate } from '@/server/core/access';
import type { ScopeKey } from '@/server/core/grant';
import type { JournalEntry, JournalHead, Operation } from '@/server/core/journal-entry';
import {
  encodeRow,
  type Fields,
  FORMAT_VERSION,
  REGISTRY_TABLES,
  type RegistryTable,
  streamOf,
} from '@/server/core/rows';
import type { Sql } from './database';
import type { Journal } from './journal';
import { keyOf, modelOf } from './tables';

type WithoutOwner<Op> = Op extends { ownerId: string } ? Omit<Op, 'ownerId'> : never;
type Query = { where?: object; data?: Fields | Fields[]; create?: Fields };

/** Every change to these is journalled without being asked, so that none can be forgotten. */
const WATCHED = REGISTRY_TABLES.filter((table) => table !== 'auditEvent' && table !== 'spoofEvent');
const WRITES = /^(create|update|upsert|delete)/;

const drafts = new WeakMap<Sql, Draft>();

/** Undefined while a backup or the journal is being loaded, which is not journalled again. */
export const draftOf = (sql: Sql) => drafts.get(sql);

/** The journal's files are asked too, because the ledger is as open to a wipe as the rows that it counts. */
export async function ledgerOf(sql: Sql, journal: Journal | undefined, stream: string): Promise<JournalHead> {
  const stored = (await sql.ledger.findUnique({ where: { stream } })) ?? { seq: 0, kb: 0, memory: 0 };
  const written = journal?.heads.get(stream);
  const { seq, kb, memory } = written && written.seq > stored.seq ? written : stored;
  return { seq, kb, memory };
}

export async function setLedger(sql: Sql, stream: string, { seq, kb, memory }: JournalHead) {
  const { count } = await sql.ledger.updateMany({ where: { stream }, data: { seq, kb, memory } });
  if (count === 0) await sql.ledger.createMany({ data: { stream, seq, kb, memory } });
}

/** Gathers what one transaction has to journal. The work goes through `sql`. */
export class Draft {
  readonly sql: Sql;
  /** Set by a restore or an import, whose deletions are not a user's. */
  job: string | undefined;
  private readonly streams = new Map<string, { operations: Operation[]; kb: number; memory: number }>();
  private readonly touched = new Map<string, { table: RegistryTable; row: Fields }>();
  private readonly erased = new Set<string>();

  constructor(
    private readonly plain: Sql,
    private readonly journal: Journal | undefined,
  ) {
    this.sql = new Proxy(plain, {
      get: (_, name) =>
        WATCHED.some((table) => table === name)
          ? this.watch(name as RegistryTable)
          : Reflect.get(plain, name),
    });
    drafts.set(this.sql, this);
  }

  put(table: RegistryTable, row: Fields) {
    this.streamNamed(streamOf(table, row)).operations.push({ op: 'put', table, row: encodeRow(table, row) });
  }

  add({ tenantId, ownerId }: ScopeKey, operation: WithoutOwner<Operation>) {
    this.streamNamed(tenantId).operations.push({ ...operation, ownerId });
  }

  count({ tenantId, substrate }: { tenantId: string; substrate: Substrate }, chunks: number) {
    this.streamNamed(tenantId)[substrate] += chunks;
  }

  /** Makes the ledger say what the tenant really holds, once a loss has been mended or accepted. */
  async settle(tenantId: string, substrate: Substrate, held: number) {
    const growth = held - (await ledgerOf(this.plain, this.journal, tenantId))[substrate];
    if (growth !== 0 || this.streams.has(tenantId)) this.streamNamed(tenantId)[substrate] = growth;
    return growth;
  }

  erase(tenantId: string) {
    this.erased.add(tenantId);
  }

  /** Returns where its streams now stand. With a lane, that tenant's stream is the only one that is locked. */
  async commit(lane: string | null) {
    const { plain, job } = this;
    const heads = new Map<string, JournalHead>();
    const touched = [...this.touched.values()].sort(
      (a, b) => REGISTRY_TABLES.indexOf(a.table) - REGISTRY_TABLES.indexOf(b.table),
    );
    for (const { table, row } of touched) {
      const key = keyOf(table, row);
      const [now] = await modelOf(plain, table).findMany({ where: key });
      if (now) this.put(table, now);
      else this.streamNamed(streamOf(table, row)).operations.push({ op: 'remove', table, key });
    }
    for (const [stream, { operations, kb, memory }] of this.streams) {
      if (this.erased.has(stream)) continue;
      if (stream !== (lane ?? stream))
        throw new Error("A change under a tenant's Grant reached beyond that tenant.");
      const last = await ledgerOf(plain, this.journal, stream);
      const head = { seq: last.seq + 1, kb: last.kb + kb, memory: last.memory + memory };
      const entry: JournalEntry = {
        version: FORMAT_VERSION,
        ...head,
        at: new Date().toISOString(),
        job,
        operations,
      };
      await setLedger(plain, stream, head);
      await plain.outbox.createMany({ data: { stream, seq: head.seq, entry: JSON.stringify(entry) } });
      heads.set(stream, head);
    }
    return heads;
  }

  private streamNamed(name: string) {
    const stream = this.streams.get(name) ?? { operations: [], kb: 0, memory: 0 };
    this.streams.set(name, stream);
    return stream;
  }

  private watch(table: RegistryTable) {
    const model = modelOf(this.plain, table);
    const rowsHitBy = async (method: string, { where, data, create }: Query) => {
      if (method.startsWith('create')) return [data].flat();
      return method.includes('Many')
        ? model.findMany({ where })
        : [(await model.findUnique({ where })) ?? create];
    };
    return new Proxy(model, {
      get: (_, method: string) => {
        const run = Reflect.get(model, method);
        if (!WRITES.test(method)) return run;
        return async (query: Query) => {
          for (const row of await rowsHitBy(method, query)) {
            if (row) this.touched.set(JSON.stringify([table, keyOf(table, row)]), { table, row });
          }
          return run(query);
        };
      },
    });
  }
}
