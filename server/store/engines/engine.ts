import type { RateLimiterAbstract } from 'rate-limiter-flexible';
import type { Prisma } from '@/server/store/generated/client';
import type { Locks } from './locks';

export type Sql = Prisma.TransactionClient;
type Work<Result> = (sql: Sql) => Promise<Result>;

/** All that differs between SQLite and PostgreSQL. The rest of the store is written once, against this. */
export interface Engine {
  /** Sees committed data only, and cannot write. */
  read: Sql;
  /**
   * Work is done wholly or not at all, and is on disk when it resolves. Without a lane it runs alone in the whole
   * deployment. With one, a tenant's id or a name with a space, it may run beside work in other lanes.
   */
  write<Result>(work: Work<Result>, lane?: string | null): Promise<Result>;
  /** Reads the database as it stands at the first query, however long that takes. Writes go on. */
  snapshot<Result>(work: Work<Result>): Promise<Result>;
  /** A short snapshot, which does not wait for a long one. */
  glance<Result>(work: Work<Result>): Promise<Result>;
  /** Gets rid of what deleted rows leave behind, and says how far that went. */
  scrub(): Promise<string>;
  /** A filter for text that holds this, in either case. */
  containing(text: string): Prisma.StringFilter<never>;
  /** Counts events in fixed windows, for the whole deployment. */
  counter(name: string, windowSeconds: number): RateLimiterAbstract;
  locks: Locks;
  close(): Promise<void>;
}

export const NO_LIMIT = Number.MAX_SAFE_INTEGER;
