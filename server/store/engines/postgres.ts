import { PrismaPg } from '@prisma/adapter-pg';
import { memoize } from 'es-toolkit';
import pg from 'pg';
import { RateLimiterMemory, RateLimiterPostgres } from 'rate-limiter-flexible';
import { counted } from '@/server/core/counted';
import { DAY_MS } from '@/server/core/time';
import type { PrismaClient } from '@/server/store/generated/client';
import { PrismaClient as PostgresClient } from '@/server/store/generated/postgres/client';
import { type Engine, NO_LIMIT } from './engine';
import { Locks } from './locks';
import { lockKey, PostgresArbiter } from './postgres-locks';
import { dropSetAsideAndVacuum, migratePostgres, RATE_TABLE } from './postgres-schemas';
import { CONNECT_MS, connectionTo, type PostgresPlace, SILENCE } from './postgres-session';
import { WriteQueue } from './write-queue';

const CONNECTIONS = { read: 8, write: 6, count: 2 };
const WHOLE_DEPLOYMENT = '';

function poolOf(place: PostgresPlace, max: number, settings: Record<string, string>) {
  // A connection that breaks while idle is dropped, and the next query opens another.
  return new pg.Pool({ ...connectionTo(place, settings), max }).on('error', () => {});
}

function clientOn(pool: pg.Pool, { schema }: PostgresPlace) {
  const adapter = new PrismaPg(pool, { schema });
  const transactionOptions = { maxWait: 2 * CONNECT_MS };
  // Both clients come from one schema, so one's types serve for the other.
  return new PostgresClient({
    adapter,
    errorFormat: 'minimal',
    transactionOptions,
  }) as unknown as PrismaClient;
}

/** Each write first takes its lane's lock, so a check and the change that rests on it cannot be split by any replica. */
export async function openPostgres(place: PostgresPlace): Promise<Engine> {
  await migratePostgres(place);
  const pools = {
    read: poolOf(place, CONNECTIONS.read, { default_transaction_read_only: 'on' }),
    write: poolOf(place, CONNECTIONS.write, {
      default_transaction_isolation: 'read committed',
      idle_in_transaction_session_timeout: SILENCE,
      lock_timeout: '30s',
    }),
    count: poolOf(place, CONNECTIONS.count, { synchronous_commit: 'off' }),
  };
  const [reader, writer] = [clientOn(pools.read, place), clientOn(pools.write, place)];
  const arbiter = new PostgresArbiter(place);

  const keyOf = (lane: string) => lockKey(place, `write ${lane}`);
  const queueOf = memoize((lane: string) => {
    const besideOthers = `pg_advisory_xact_lock_shared(${keyOf(WHOLE_DEPLOYMENT)}), `;
    return new WriteQueue(writer, `SELECT ${lane && besideOthers}pg_advisory_xact_lock(${keyOf(lane)})`);
  });
  const snapshot: Engine['snapshot'] = (work) =>
    reader.$transaction(work, { timeout: DAY_MS, isolationLevel: 'RepeatableRead' as never });

  return {
    read: reader,
    write: (work, lane) => queueOf(lane ?? WHOLE_DEPLOYMENT).write(work),
    snapshot,
    glance: snapshot,

    scrub: async () =>
      `Vacuumed, and dropped ${counted(await dropSetAsideAndVacuum(place), 'schema')} set aside by a recovery. PostgreSQL's own disk, log and backups are out of this server's reach.`,

    containing: (text) => ({ contains: text.replace(/[\\%_]/g, '\\$&'), mode: 'insensitive' }),

    counter: (keyPrefix, duration) =>
      new RateLimiterPostgres({
        storeClient: pools.count,
        storeType: 'pool',
        tableName: RATE_TABLE,
        tableCreated: true,
        keyPrefix,
        points: NO_LIMIT,
        duration,
        // While the database takes no writes, each replica counts for itself, and reads go on.
        insuranceLimiter: new RateLimiterMemory({ points: NO_LIMIT, duration }),
      }),

    locks: new Locks(arbiter),

    async close() {
      await Promise.all([reader.$disconnect(), writer.$disconnect()]);
      await Promise.all(Object.values(pools).map((pool) => pool.end()));
      arbiter.close();
    },
  };
}
