import type { DatabaseState } from './migrations';

/** What a look at a database finds. The look changes nothing. */
export interface Inspection {
  engine: 'SQLite' | 'PostgreSQL';
  version: string;
  state: DatabaseState;
  /** How far the journal of each stream must have come. Empty if the database cannot say. */
  acknowledged: Map<string, number>;
}

/** What is still in SQLite's outbox may never have been acknowledged. */
export const ACKNOWLEDGED_SEQS = `SELECT * FROM (
  SELECT "stream", coalesce((SELECT min("seq") - 1 FROM "Outbox" o WHERE o."stream" = l."stream"), "seq") AS "seq"
  FROM "Ledger" l) WHERE "seq" > 0`;
