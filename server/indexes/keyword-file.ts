import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { ChunkFilter, ScopeChanges } from '@/server/core/chunk';
import { sha256 } from '@/server/core/ids';
import { indexTerms } from './terms';

/** A term in a chunk's name or path counts this many times. */
export const TITLE_WEIGHT = 2;

/** Both texts are terms joined by blanks. */
export interface KeywordMatch {
  seq: number;
  title: string;
  body: string;
}

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE VIRTUAL TABLE IF NOT EXISTS chunks USING fts5(title, body, facets, tokenize = 'ascii');
  CREATE TABLE IF NOT EXISTS state (one INTEGER PRIMARY KEY, version INTEGER NOT NULL, size INTEGER NOT NULL);
  INSERT OR IGNORE INTO state VALUES (1, 0, 0);`;

/** Filters are terms of their own column, so they apply inside the index. */
const facet = (field: keyof ChunkFilter, value: string) => `${field}${sha256(value).slice(0, 20)}`;
const anyOf = (terms: readonly string[]) => `(${terms.map((term) => `"${term}"`).join(' OR ')})`;

const facetClauses = (filter: ChunkFilter) =>
  (['repos', 'kinds'] as const).flatMap((field) => {
    const values = filter[field];
    return values ? [`facets: ${anyOf(values.map((value) => facet(field, value)))}`] : [];
  });

const matching = (terms: readonly string[], filter: ChunkFilter) =>
  [`{title body}: ${anyOf(terms)}`, ...facetClauses(filter)].join(' AND ');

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
  const best = database.prepare<[string, number], KeywordMatch>(
    `SELECT rowid AS seq, title, body FROM chunks WHERE rowid IN (
       SELECT rowid FROM chunks WHERE chunks MATCH ? ORDER BY bm25(chunks, ${TITLE_WEIGHT}, 1, 0) LIMIT ?)`,
  );

  return {
    version: () => readState.get()?.version ?? 0,

    apply: database.transaction(({ upTo, added, removed }: ScopeChanges) => {
      let growth = added.length;
      for (const seq of removed) growth -= remove.run(BigInt(seq)).changes;
      for (const { seq, repoSlug, sourcePath, kind, name, content } of added) {
        const title = name.startsWith(sourcePath) ? sourcePath : `${sourcePath} ${name}`;
        const facets = `${facet('repos', repoSlug)} ${facet('kinds', kind)}`;
        insert.run(BigInt(seq), indexTerms(title).join(' '), indexTerms(content).join(' '), facets);
      }
      advance.run(upTo, growth);
    }),

    search(terms: readonly string[], filter: ChunkFilter, limit: number) {
      const facets = facetClauses(filter).join(' AND ');
      return {
        size: (facets ? count.get(facets) : readState.get()?.size) ?? 0,
        chunksWithTerm: terms.map((term) => count.get(matching([term], filter)) ?? 0),
        matches: best.all(matching(terms, filter), limit),
      };
    },

    close: () => database.close(),
  };
}

export type KeywordFile = ReturnType<typeof openKeywordFile>;
