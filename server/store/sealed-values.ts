import type { DeploymentGrant } from '@/server/core/grant';
import { change } from './change';
import type { Database } from './database';
import { modelOf } from './tables';

/** Every table with a `sealed` column. A test compares this with the schema. */
export const SEALED_TABLES = ['remote', 'webhook', 'modelChoice'] as const;

interface SealedValue {
  table: (typeof SEALED_TABLES)[number];
  id: string;
  tenantId: string | null;
  sealed: string;
}

/** The credentials that are stored under the server's secret. */
export const sealedValues = (database: Database, grant: DeploymentGrant) => ({
  async all() {
    const values: SealedValue[] = [];
    for (const table of SEALED_TABLES) {
      const select = { id: true, sealed: true, ...(table === 'remote' && { tenantId: true }) };
      for (const row of await modelOf(database.read, table).findMany({ select }))
        values.push({ table, tenantId: null, ...row } as SealedValue);
    }
    return values;
  },

  /** False if the value has changed since it was read, as when another replica came first. */
  replace: ({ table, id, tenantId, sealed: before }: SealedValue, sealed: string) =>
    change(database, grant, async (sql) => {
      const { count } = await modelOf(sql, table).updateMany({
        where: { id, sealed: before },
        data: { sealed },
      });
      return { value: count > 0, audit: count > 0 ? [{ target: id, tenantId, after: { table } }] : [] };
    }),
});
