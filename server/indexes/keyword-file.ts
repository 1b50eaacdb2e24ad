import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { uniqBy } from 'es-toolkit';
import type { AddedChunk, KeywordHit, ScopeChanges } from '@/server/core/chunk';
import { type ChunkFilter, FACETS, type Facet, facetValues } from '@/server/core/facets';
import { sha256 } from '@/server/core/ids';
import { handlesOf } from './handles';
import { leadingTerms } from './rarity';
import { indexTerms } from './terms';

/** A term in a chunk's name or path counts this many times. */
export const TITLE_WEIGHT = 2;

/** Both texts are terms joined by blanks. */
export interface KeywordMatch {
  seq: number;
  title: string;
  body: string;
  exact: KeywordHit['exact'];
}

export interface KeywordQuery {
  terms: string[];
  handle: string;
  /** All of the query's terms in order, where they are enough to tell. */
  phrase: string | undefined;
}

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA cache_size = -4000;
  CREATE VIRTUAL TABLE IF NOT EXISTS chunks USING fts5(title, body, facets, tokenize = 'ascii');
  CREATE TABLE IF NOT EXISTS state (one INTEGER PRIMARY KEY, version INTEGER NOT NULL, size INTEGER NOT NULL);
  INSERT OR IGNORE INTO state VALUES (1, 0, 0);`;

/** Filters are terms of their own column, so they apply inside the index. */
const facet = (field: Facet | 'handle', value: string) => `${field}${sha256(value).slice(0, 20)}`;
const anyOf = (terms: readonly string[]) => `(${terms.map((term) => `"${term}"`).join(' OR ')})`;

const facetClauses = (filter: ChunkFilter) =>
  FACETS.flatMap((field) => {
    const values = filter[field];
    return values ? [`facets: ${anyOf(values.map((value) => facet(field, value)))}`] : [];
  });

function columnsOf(chunk: AddedChunk) {
  const { sourcePath, name, className, content } = chunk;
  const title = [sourcePath, className !== name && className, !name.startsWith(sourcePath) && name];
  const facets = [
    ...FACETS.flatMap((field) => facetValues(field, chunk).map((value) => facet(field, value))),
    ...handlesOf(chunk).map((handle) => facet('handle', handle)),
  ];
  return [indexTerms(title.filter(Boolean).join(' ')), indexTerms(content), facets].map((terms) =>
    terms.join(' '),
  );
}

export function deleteKeywordFile(path: string) {
  for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
}

function connect(path: string) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = new Sqlite(path);
  try {
    return database.exec(SCHEMA);
  } catch (error) {
    database.close();
    throw error;
  }
}

/** One scope's FTS5 index. Each has a file of its own, because BM25 statistics cover a whole table. */
export function openKeywordFile(path: string) {
  const database = connect(path);
  const readState = database.prepare<[], { version: number; size: number }>(
    'SELECT version, size FROM state',
  );
  const advance = database.prepare('UPDATE state SET version = ?, size = size + ?');
  const insert = database.prepare('INSERT INTO chunks (rowid, title, body, facets) VALUES (?, ?, ?, ?)');
  const remove = database.prepare('DELETE FROM chunks WHERE rowid = ?');
  const count = database
    .prepare<[string], number>('SELECT count(*) FROM chunks WHERE chunks MATCH ?')
    .pluck();
  const bestWhere = (condition: string) =>
    database
      .prepare<(string | number)[], [seq: number, title: string, body: string]>(
        `SELECT rowid, title, body FROM chunks WHERE rowid IN (
         SELECT rowid FROM chunks WHERE ${condition} ORDER BY bm25(chunks, ${TITLE_WEIGHT}, 1, 0) LIMIT ?)`,
      )
      .raw();
  const best = bestWhere('chunks MATCH ?');
  // The plus keeps SQLite from running the first match once for each row of the second.
  const bestAmong = bestWhere('chunks MATCH ? AND +rowid IN (SELECT rowid FROM chunks WHERE chunks MATCH ?)');

  let epoch = Number(database.pragma('user_version', { simple: true }));

  return {
    epoch: () => epoch,

    setEpoch(next: number) {
      database.pragma(`user_version = ${next}`);
      epoch = next;
    },

    version: () => readState.get()?.version ?? 0,

    apply: database.transaction(({ upTo, added, removed }: ScopeChanges) => {
      let growth = added.length;
      for (const seq of removed) growth -= remove.run(BigInt(seq)).changes;
      for (const chunk of added) insert.run(BigInt(chunk.seq), ...columnsOf(chunk));
      advance.run(upTo, growth);
    }),

    // A transaction, so that the file is locked once and not for each statement.
    search: database.transaction(
      ({ terms, handle, phrase }: KeywordQuery, filter: ChunkFilter, limit: number) => {
        const facets = facetClauses(filter);
        const within = (clause: string) => [clause, ...facets].join(' AND ');
        // In any column: naming two makes FTS5 read every position, and a facet's term is a hash, not a word.
        const withAny = (some: string[]) => within(anyOf(some));
        const find = (match: string, exact?: KeywordMatch['exact'], among?: string) =>
          (among ? bestAmong.all(match, among, limit) : best.all(match, limit)).map(([seq, title, body]) => ({
            seq,
            title,
            body,
            exact,
          }));
        const size = (facets.length > 0 ? count.get(facets.join(' AND ')) : readState.get()?.size) ?? 0;
        const chunksWithTerm = terms.map((term) => count.get(withAny([term])) ?? 0);
        const leading = leadingTerms(terms, chunksWithTerm, size, limit);
        // Exact matches are asked for apart, since BM25 may rank them below the limit.
        const matches = [
          ...find(within(`facets: "${facet('handle', handle)}"`), 'name'),
          ...(phrase ? find(within(`body: "${phrase}"`), 'phrase') : []),
          ...(terms.length > 0 ? find(withAny(terms), undefined, leading && anyOf(leading)) : []),
        ];
        return { size, chunksWithTerm, matches: uniqBy(matches, ({ seq }) => seq) };
      },
    ),

    close: () => database.close(),
  };
}

export type KeywordFile = ReturnType<typeof openKeywordFile>;
