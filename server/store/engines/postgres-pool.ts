import pg from 'pg';
import { DatabaseOutage } from '@/server/store/outage';
import { causeOf, connectionTo, type PostgresPlace } from './postgres-session';

type OnConnect = (error: Error | undefined, client: pg.PoolClient | undefined, done: () => void) => void;

/** A pool whose every failure to connect is an outage, and which can be made to drop its connections. */
export class Pool extends pg.Pool {
  private readonly opened = new Set<pg.PoolClient>();

  constructor(place: PostgresPlace, max: number, settings: Record<string, string>) {
    super({ ...connectionTo(place, settings), max });
    // A connection that breaks fails its query, if it has one, and the next query opens another.
    this.on('error', () => {});
    this.on('connect', (client) => this.opened.add(client.on('error', () => {})));
    this.on('remove', (client) => this.opened.delete(client));
  }

  override connect(): Promise<pg.PoolClient>;
  override connect(callback: OnConnect): void;
  override connect(callback?: OnConnect) {
    const connecting = super
      .connect()
      .catch((error) => Promise.reject(new DatabaseOutage(`No connection to PostgreSQL: ${causeOf(error)}`)));
    if (!callback) return connecting;
    connecting.then(
      (client) => callback(undefined, client, client.release),
      (error) => callback(error, undefined, () => {}),
    );
    return undefined;
  }

  /** When a host vanishes without a word, the system would keep its connections for a quarter of an hour. */
  dropConnections() {
    for (const client of this.opened) (client as unknown as pg.Client).connection.stream.destroy();
  }
}
