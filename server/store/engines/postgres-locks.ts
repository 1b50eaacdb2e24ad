import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { TimeoutError } from 'p-timeout';
import { sha256 } from '@/server/core/ids';
import type { Arbiter, Hold, Manner } from './locks';
import { type PostgresPlace, Session } from './postgres-session';

const REJOIN_MS = 1000;
/** Tenants choose what to contend for, so past this many connections the others ask again and again. */
const MOST_WAITERS = 3;
const POLL_MS = 200;
const HELD = `FROM pg_locks WHERE locktype = 'advisory' AND granted
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

/** Advisory locks belong to a whole database, so a key takes in the deployment's schema. */
export const lockKey = ({ schema }: PostgresPlace, name: string, hexDigits = 15) =>
  BigInt(`0x${sha256(`${schema} ${name}`).slice(0, hexDigits)}`).toString();

/** Locks between replicas, as PostgreSQL's advisory locks. One session holds all that need no waiting. */
export class PostgresArbiter implements Arbiter {
  private main: Session | undefined;
  private readonly waiters = new Set<Session>();
  /** A pair of numbers for each term: one for its name and one for its value. */
  private terms: string[][] = [];
  private readonly rejoining = setInterval(() => this.terms.length > 0 && this.session(), REJOIN_MS).unref();
  private isClosed = false;

  /** `onSilence` is called when PostgreSQL has stopped answering without closing the connection. */
  constructor(
    private readonly place: PostgresPlace,
    private readonly onSilence = () => {},
  ) {}

  async acquire(name: string, manner: Manner, giveUp?: AbortSignal): Promise<Hold | undefined> {
    const key = [lockKey(this.place, name)];
    const session = this.session();
    const kind = manner === 'share' ? '_shared' : '';
    const [answer] = await session.ask<{ got: boolean }>(
      `SELECT pg_try_advisory_lock${kind}($1) AS got`,
      key,
    );
    if (!answer?.got) {
      if (manner !== 'wait') return undefined;
      if (this.waiters.size < MOST_WAITERS) return this.waitFor(key, giveUp);
      return sleep(POLL_MS, undefined, { signal: giveUp }).then(() => this.acquire(name, manner, giveUp));
    }
    return {
      lost: session.lost,
      // A failure ends the session, and so lets go too.
      release: async () =>
        void (await session.ask(`SELECT pg_advisory_unlock${kind}($1)`, key).catch(() => {})),
    };
  }

  async heldAmong(names: string[]) {
    const rows = await this.session().ask<{ key: string }>(
      `SELECT classid::bigint << 32 | objid::bigint AS key ${HELD} AND objsubid = 1`,
    );
    const held = new Set(rows.map(({ key }) => key));
    return names.filter((name) => held.has(lockKey(this.place, name)));
  }

  /** Each member holds a shared lock for each of its terms, which is how the next one sees them. */
  async join(terms: Record<string, string>) {
    const session = this.session();
    const pairOf = (name: string) => [name, `${name} ${terms[name]}`].map((text) => this.smallKey(text));
    const differing: string[] = [];
    for (const name of Object.keys(terms)) {
      const others = `SELECT 1 ${HELD} AND objsubid = 2 AND classid = $1 AND objid <> $2`;
      if ((await session.ask(others, pairOf(name))).length > 0) differing.push(name);
    }
    if (differing.length > 0) return differing;
    this.terms = Object.keys(terms).map(pairOf);
    await this.declare(session);
    return [];
  }

  async members(term: string) {
    const query = `SELECT 1 ${HELD} AND objsubid = 2 AND classid = $1`;
    return (await this.session().ask(query, [this.smallKey(term)])).length;
  }

  close() {
    this.isClosed = true;
    clearInterval(this.rejoining);
    for (const session of [this.main, ...this.waiters]) session?.close();
  }

  private smallKey(text: string) {
    return lockKey(this.place, text, 7);
  }

  private declare(session: Session) {
    return Promise.all(this.terms.map((pair) => session.ask('SELECT pg_advisory_lock_shared($1, $2)', pair)));
  }

  private session() {
    if (this.main && (!this.main.lost.aborted || this.isClosed)) return this.main;
    this.main = new Session(this.place);
    const { lost } = this.main;
    lost.addEventListener('abort', () => lost.reason.cause instanceof TimeoutError && this.onSilence());
    this.declare(this.main).catch(() => {});
    return this.main;
  }

  /** Waiting takes a connection of its own, and gets a place in PostgreSQL's queue, so no replica starves. */
  private async waitFor(key: string[], giveUp?: AbortSignal): Promise<Hold> {
    giveUp?.throwIfAborted();
    const session = new Session(this.place);
    const release = async () => {
      this.waiters.delete(session);
      session.close();
    };
    this.waiters.add(session);
    if (giveUp) setMaxListeners(0, giveUp);
    giveUp?.addEventListener('abort', release);
    try {
      await session.ask('SELECT pg_advisory_lock($1)', key, Infinity);
      return { lost: session.lost, release };
    } catch (error) {
      await release();
      throw giveUp?.reason ?? error;
    } finally {
      giveUp?.removeEventListener('abort', release);
    }
  }
}
