import type { JournalHead } from '@/server/core/journal-entry';
import type { Sql } from './engines/engine';

export type Heads = Map<string, JournalHead>;

/** The journal's place in the backup target. */
export interface JournalTarget {
  /** Stores a segment, named `stream/name`, whole or not at all. */
  put(segment: string, bytes: Buffer): Promise<void>;
  /** Where each of a stream's segments starts. */
  firstSeqs(stream: string): Promise<number[]>;
  heads(): Promise<Heads>;
  entry(stream: string, seq: number): Promise<{ at: string } | undefined>;
}

/** Takes committed entries from the outbox to where they outlast the database. */
export interface Journal {
  /** How far each stream is known to have come, whatever the database says now. */
  readonly heads: Heads;
  /** Entries are gone from it, so only a new backup makes restores safe again. */
  hasLostSegment: boolean;
  /** Resolves once a change that has just been committed may be acknowledged. */
  confirm(heads: Heads): Promise<void>;
  /** Resolves once it holds everything committed so far. */
  flush(): Promise<void>;
  /** Upkeep that needs no target. Run at start, and now and then. */
  tidy(): Promise<void>;
  /** One round of bringing the target up to date. Says whether the target is known to take entries. */
  ship(): Promise<boolean>;
  /** For an erased tenant. */
  remove(stream: string): Promise<void>;

  /** At start: takes note of how far the target has come. Throws if the target cannot be built on. */
  meetTarget(): Promise<Heads>;
  /** After `meetTarget` has thrown: nothing is shipped until the target is known to hold nothing later. */
  distrustTarget(): Promise<void>;
}

export const ledgerSeqs = async (sql: Sql) =>
  new Map((await sql.ledger.findMany()).map(({ stream, seq }) => [stream, seq]));

export function requireNothingLater(inTarget: Heads, ownSeqs: Map<string, number>) {
  if (inTarget.entries().some(([stream, { seq }]) => seq > (ownSeqs.get(stream) ?? 0)))
    throw new Error(
      'The target holds a later journal than this database started with, so nothing is shipped over it. Restore from the target into a new home or database.',
    );
}
