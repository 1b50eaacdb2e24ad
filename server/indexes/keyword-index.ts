import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { meanBy, sumBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { type KeywordHit, REMOVALS_KEPT_FOR_VERSIONS } from '@/server/core/chunk';
import { codeOf } from '@/server/core/errors';
import { allowsNothing, type ChunkFilter, narrow } from '@/server/core/facets';
import type { GrantedScope } from '@/server/core/grant';
import { giveWay } from '@/server/core/right-of-way';
import { Turns } from '@/server/core/turns';
import type { ScopeHistory } from '@/server/store/chunks';
import { asHandle } from './handles';
import {
  deleteKeywordFile,
  type KeywordFile,
  type KeywordMatch,
  openKeywordFile,
  TITLE_WEIGHT,
} from './keyword-file';
import { rarityOf } from './rarity';
import { indexTerms, queryTerms } from './terms';

/** Raise it when terms or the table change: older files are then ignored and made again. */
const FORMAT = 2;
const SUFFIX = `.v${FORMAT}.db`;
const MAX_OPEN_FILES = 200;
/** Fewer stand side by side by chance. A two-part identifier gives three. */
const PHRASE_TERMS = { least: 3, most: 100 };
const BM25 = { k1: 1.2, b: 0.75 };

/** Counts the term where blanks or the text's ends bound it. */
function occurrences(terms: string, term: string) {
  let count = 0;
  for (let at = terms.indexOf(term); at >= 0; at = terms.indexOf(term, at + term.length))
    if ((terms[at - 1] ?? ' ') === ' ' && (terms[at + term.length] ?? ' ') === ' ') count++;
  return count;
}

type ScopeMatches = ReturnType<KeywordFile['search']> & { scopeId: string };

/**
 * BM25 as a share of the most that the query could score. Statistics are pooled over the caller's scopes,
 * so that scores of different files compare.
 */
function rankTogether(terms: string[], found: ScopeMatches[]): KeywordHit[] {
  const size = sumBy(found, (scope) => scope.size);
  const weighted = terms.map((term, at) => {
    const withTerm = sumBy(found, (scope) => scope.chunksWithTerm[at] ?? 0);
    return { term, rarity: rarityOf(withTerm, size) };
  });
  const ceiling = sumBy(weighted, ({ rarity }) => rarity);
  const lengthOf = ({ title, body }: KeywordMatch) => title.length + body.length + 1;
  const usualLength = meanBy(
    found.flatMap(({ matches }) => matches),
    lengthOf,
  );
  function scoreOf(match: KeywordMatch) {
    const damping = BM25.k1 * (1 - BM25.b + (BM25.b * lengthOf(match)) / usualLength);
    return sumBy(weighted, ({ term, rarity }) => {
      const frequency = TITLE_WEIGHT * occurrences(match.title, term) + occurrences(match.body, term);
      return (rarity * frequency) / (frequency + damping) / ceiling;
    });
  }
  return found
    .flatMap(({ scopeId, matches }) =>
      matches.map((match) => ({ scopeId, seq: match.seq, exact: match.exact, score: scoreOf(match) })),
    )
    .sort((a, b) => b.score - a.score);
}

const isDamage = (error: unknown) =>
  /^SQLITE_(CORRUPT|NOTADB|READONLY|IOERR_SHORT)/.test(codeOf(error) ?? '');

/** The keyword index of every scope. Each follows its scope's history in SQL, and is disposable. */
export class KeywordIndex {
  private readonly turns = new Turns();
  private readonly files = new LRUCache<string, KeywordFile>({
    max: MAX_OPEN_FILES,
    memoMethod: (scopeId) => openKeywordFile(this.pathOf(scopeId)),
    dispose: (file) => file.close(),
  });

  constructor(
    private readonly folder: string,
    private readonly history: ScopeHistory,
  ) {}

  async search(
    scopes: GrantedScope[],
    query: string,
    filter: ChunkFilter,
    limit: number,
  ): Promise<KeywordHit[]> {
    const terms = queryTerms(query);
    const inOrder = indexTerms(query);
    const isPhrase = inOrder.length >= PHRASE_TERMS.least && inOrder.length <= PHRASE_TERMS.most;
    const asked = { terms, handle: asHandle(query), phrase: isPhrase ? inOrder.join(' ') : undefined };
    const found: ScopeMatches[] = [];
    for (const scope of scopes) {
      const allowed = narrow(filter, scope.repos);
      if (scope.version === 0 || allowsNothing(allowed)) continue;
      await this.healing(scope, async () => {
        const file = this.files.memo(scope.id);
        if (file.version() !== scope.version || file.epoch() !== scope.epoch) await this.follow(scope);
        found.push({ scopeId: scope.id, ...this.files.memo(scope.id).search(asked, allowed, limit) });
      });
    }
    return rankTogether(terms, found);
  }

  catchUp(scope: GrantedScope) {
    return this.healing(scope, () => this.follow(scope));
  }

  /** Catches up by some versions only. One that is too far behind for that is left to `catchUp`. */
  advance(scope: GrantedScope, versions: number) {
    return this.healing(scope, () => this.follow(scope, versions));
  }

  scopeIdsOnDisk() {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.filter((name) => name.endsWith(SUFFIX)).map((name) => name.slice(0, -SUFFIX.length));
  }

  drop(scope: { id: string }) {
    return this.turns.take(scope.id, async () => this.discard(scope));
  }

  close() {
    this.files.clear();
  }

  private follow(scope: GrantedScope, mostVersions?: number) {
    return this.turns.take(scope.id, async () => {
      const { version: latest, epoch } = await this.history.latest(scope);
      if (this.files.memo(scope.id).epoch() !== epoch) this.startAfresh(scope, epoch);
      const behind = latest - this.files.memo(scope.id).version();
      // Ahead of SQL means that the database was put back to an earlier state.
      if (behind < 0 || behind > REMOVALS_KEPT_FOR_VERSIONS) {
        if (mostVersions) return;
        this.startAfresh(scope, epoch);
      }
      const target = latest - Math.max(0, behind - (mostVersions ?? behind));
      for (
        let at = this.files.memo(scope.id).version();
        at < target;
        at = this.files.memo(scope.id).version()
      ) {
        const changes = await this.history.changes(scope, at, target);
        // The file may have been closed, and deleted from outside, while the changes were read.
        const file = this.files.memo(scope.id);
        if (file.version() === at) file.apply(changes);
        if (changes.upTo < target) await giveWay();
      }
    });
  }

  private async healing(scope: GrantedScope, work: () => Promise<void>) {
    try {
      await work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      await this.drop(scope);
      await work();
    }
  }

  private startAfresh(scope: GrantedScope, epoch: number) {
    this.discard(scope);
    this.files.memo(scope.id).setEpoch(epoch);
  }

  private discard({ id }: { id: string }) {
    this.files.delete(id);
    deleteKeywordFile(this.pathOf(id));
  }

  private pathOf(scopeId: string) {
    return join(this.folder, scopeId + SUFFIX);
  }
}
