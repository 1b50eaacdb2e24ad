import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import pg from 'pg';
import { codeOf, messageOf } from '@/server/core/errors';
import { DatabaseOutage } from '@/server/store/outage';

export interface PostgresPlace {
  url: string;
  schema: string;
}

/** As with Prisma, `?schema=` in the address chooses the schema. */
export const placeOf = (url: string): PostgresPlace => ({
  url,
  schema: decodeURIComponent(/[?&]schema=([^&]+)/.exec(url)?.[1] ?? 'public'),
});

export const CONNECT_MS = 5000;
const HEARTBEAT_MS = 5000;
const ANSWER_MS = 15_000;
/** After this long without a word, PostgreSQL ends a session that holds locks, so a frozen replica blocks nobody. */
export const SILENCE = '60s';

export function connectionTo({ url, schema }: PostgresPlace, settings: Record<string, string> = {}) {
  const options = Object.entries({ search_path: pg.escapeIdentifier(schema), ...settings }).map(
    ([name, value]) => `-c ${name}=${value.replace(/[\\ ]/g, '\\$&')}`,
  );
  // The driver would let the address's own options replace ours.
  const [, own = ''] = /[?&]options=([^&]*)/.exec(url) ?? [];
  return {
    connectionString: url.replace(/(?<=[?&])options=[^&]*/, ''),
    options: [decodeURIComponent(own), ...options].join(' '),
    fallback_application_name: 'bulkhead',
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: HEARTBEAT_MS,
  } satisfies pg.PoolConfig;
}

/** A refused connection to a name with several addresses has no message. */
export const causeOf = (error: unknown) => messageOf(error) || (codeOf(error) ?? 'no connection');

/** One connection that stays open, for the locks that last as long as it does. Any failure ends it. */
export class Session {
  private readonly ending = new AbortController();
  readonly lost = this.ending.signal;
  private readonly inTurn = pLimit(1);
  private readonly client: pg.Client;
  private readonly heartbeat = setInterval(() => {
    if (this.inTurn.activeCount === 0) this.ask('SELECT 1').catch(() => {});
  }, HEARTBEAT_MS).unref();

  constructor(place: PostgresPlace) {
    setMaxListeners(0, this.lost);
    this.client = new pg.Client(
      connectionTo(place, { idle_session_timeout: SILENCE, statement_timeout: '0' }),
    );
    this.client.on('error', (error) => this.close(error));
    void this.inTurn(() => this.client.connect().catch((error) => this.close(error)));
  }

  ask<Row extends object>(text: string, values: unknown[] = [], milliseconds = ANSWER_MS) {
    return this.inTurn(async () => {
      try {
        this.lost.throwIfAborted();
        return (await pTimeout(this.client.query<Row>(text, values), { milliseconds })).rows;
      } catch (error) {
        await this.close(error);
        throw this.lost.reason;
      }
    });
  }

  close(cause: unknown = 'it was closed') {
    clearInterval(this.heartbeat);
    if (this.lost.aborted) return;
    this.ending.abort(new DatabaseOutage(`The connection to PostgreSQL ended: ${causeOf(cause)}`, { cause }));
    this.client.end().catch(() => {});
  }
}
