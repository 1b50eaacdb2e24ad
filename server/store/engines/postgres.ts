import { PrismaPg } from '@prisma/adapter-pg';
import { memoize } from 'es-toolkit';
import { RateLimiterMemory, RateLimiterPostgres } from 'rate-limiter-flexible';
import { counted } from '@/server/core/counted';
import { DAY_MS } from '@/server/core/time';
import type { PrismaClient } from '@/server/store/generated/client';
import { PrismaClient as PostgresClient } from '@/server/store/generated/postgres/client';
import { type Engine, NO_LIMIT } from './engine';
import { Locks } from './locks';
import { lockKey, PostgresArbiter } from './postgres-locks';
import { Pool } from './postgres-pool';
import { dropSetAsideAndVacuum, migratePostgres, RATE_TABLE } from './postgres-schemas';
import { CONNECT_MS, type PostgresPlace, SILENCE } from './postgres-session';
import { WriteQueue } from './write-queue';

const CONNECTIONS = { read: 8, write: 6, count: 2 };
const WHOLE_DEPLOYMENT = '';

const LOCK_WAIT = '30s';

/** All lanes queue behind whoever waits for this lock, so it waits in short spells while one has a long write. */
const lockPolitely = (key: string) => `DO $$ BEGIN
  FOR attempt IN 1..15 LOOP
    BEGIN
      PERFORM set_config('lock_timeout', (100 * attempt)::text, true);
      PERFORM pg_advisory_xact_lock(${key});
      PERFORM set_config('lock_timeout', '${LOCK_WAIT}', true);
      RETURN;
    EXCEPTION WHEN lock_not_available THEN PERFORM pg_sleep(0.1 * attempt);
    END;
  END LOOP;
  RAISE lock_not_available;
END $$`;

function clientOn(pool: Pool, { schema }: PostgresPlace) {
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
    read: new Pool(place, CONNECTIONS.read, { default_transaction_read_only: 'on' }),
    write: new Pool(place, CONNECTIONS.write, {
      default_transaction_isolation: 'read committed',
      idle_in_transaction_session_timeout: SILENCE,
      lock_timeout: LOCK_WAIT,
    }),
    count: new Pool(place, CONNECTIONS.count, { synchronous_commit: 'off' }),
  };
  const [reader, writer] = [clientOn(pools.read, place), clientOn(pools.write, place)];
  const arbiter = new PostgresArbiter(place, () => {
    for (const pool of Object.values(pools)) pool.dropConnections();
  });

  const keyOf = (lane: string) => lockKey(place, `write ${lane}`);
  const wholeKey = keyOf(WHOLE_DEPLOYMENT);
  const queueOf = memoize(
    (lane: string) =>
      new WriteQueue(
        writer,
        lane === WHOLE_DEPLOYMENT
          ? lockPolitely(wholeKey)
          : `SELECT pg_advisory_xact_lock_shared(${wholeKey}), pg_advisory_xact_lock(${keyOf(lane)})`,
      ),
  );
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
