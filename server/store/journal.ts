import type { JournalHead } from '@/server/core/journal-entry';

/** Takes committed entries from the outbox to where they outlast the database. */
export interface Journal {
  /** How far each stream is known to have come, whatever the database says now. */
  readonly heads: Map<string, JournalHead>;
  /** Entries are gone from it, so only a new backup makes restores safe again. */
  hasLostSegment: boolean;
  /** Resolves once a change that has just been committed may be acknowledged. */
  confirm(heads: Map<string, JournalHead>): Promise<void>;
  /** Resolves once it holds everything committed so far. */
  flush(): Promise<void>;
  /** For an erased tenant. */
  remove(stream: string): Promise<void>;
}
