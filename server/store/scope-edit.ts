import { uniq } from 'es-toolkit';
import type { ScopeKey } from '@/server/core/grant';
import { findInSlices, inSlices, type Sql } from './database';
import type { Prisma } from './generated/client';
import { insertRows } from './insert-rows';
import { draftOf } from './journal-draft';

export type NewChunk = Omit<Prisma.ChunkCreateManyInput, 'scopeId' | 'seq'>;

export interface Usage {
  files: number;
  chunks: number;
  bytes: number;
}

/** Few, because every other request waits while they are written. */
const CHUNKS_PER_INSERT = 25;

/** Collects one transaction's changes to a scope, and keeps its version, logs and counts in step. */
export class ScopeEdit {
  private readonly added: Prisma.ChunkCreateManyInput[] = [];
  private readonly removed: { version: number; seq: number; textHash: string }[] = [];
  private readonly growth = new Map<string, Usage>();

  private constructor(
    private readonly sql: Sql,
    private readonly scope: ScopeKey,
    private version: number,
  ) {}

  static async begin(sql: Sql, scope: ScopeKey) {
    const { version } = await sql.scope.findUniqueOrThrow({
      where: { id: scope.id },
      select: { version: true },
    });
    return new ScopeEdit(sql, scope, version);
  }

  private get scopeId() {
    return this.scope.id;
  }

  /** Returns the chunk's sequence number. */
  add(chunk: NewChunk): number {
    this.added.push({ ...chunk, scopeId: this.scopeId, seq: ++this.version });
    return this.version;
  }

  remove({ seq, textHash }: { seq: number; textHash: string }) {
    this.removed.push({ version: ++this.version, seq, textHash });
  }

  grow(repoSlug: string, by: Usage) {
    const { files = 0, chunks = 0, bytes = 0 } = this.growth.get(repoSlug) ?? {};
    this.growth.set(repoSlug, {
      files: files + by.files,
      chunks: chunks + by.chunks,
      bytes: bytes + by.bytes,
    });
  }

  async apply() {
    const { sql, scopeId } = this;
    await inSlices(this.removed, async (slice) => {
      await sql.chunk.deleteMany({ where: { scopeId, seq: { in: slice.map(({ seq }) => seq) } } });
      await sql.removal.createMany({
        data: slice.map(({ version, seq }) => ({ scopeId, version, seq, inChroma: true })),
      });
    });
    await inSlices(
      this.added,
      async (data) => {
        await insertRows(sql, 'chunk', data);
        await insertRows(
          sql,
          'backlog',
          data.map(({ seq }) => ({ scopeId, seq })),
        );
      },
      CHUNKS_PER_INSERT,
    );
    draftOf(sql)?.count(this.scope, this.added.length - this.removed.length);
    await this.dropUnusedVectors();
    await this.countIntoRepos();
    await sql.scope.updateMany({ where: { id: scopeId }, data: { version: this.version } });
  }

  private async dropUnusedVectors() {
    const { sql, scopeId } = this;
    const candidates = uniq(this.removed.map(({ textHash }) => textHash));
    const stillUsed = await findInSlices(candidates, (slice) =>
      sql.chunk.groupBy({ by: ['textHash'], where: { scopeId, textHash: { in: slice } } }),
    );
    const used = new Set(stillUsed.map(({ textHash }) => textHash));
    await inSlices(
      candidates.filter((hash) => !used.has(hash)),
      (slice) => sql.vector.deleteMany({ where: { scopeId, textHash: { in: slice } } }),
    );
  }

  private async countIntoRepos() {
    const { sql, scopeId } = this;
    const pushedAt = new Date();
    for (const [slug, { files, chunks, bytes }] of this.growth) {
      const { chunkCount, expectedChunks } = await sql.repo.upsert({
        where: { scopeId_slug: { scopeId, slug } },
        create: {
          scopeId,
          slug,
          needsResync: false,
          fileCount: files,
          chunkCount: chunks,
          byteCount: bytes,
          pushedAt,
        },
        update: {
          fileCount: { increment: files },
          chunkCount: { increment: chunks },
          byteCount: { increment: bytes },
          pushedAt,
        },
      });
      if (expectedChunks !== null && chunkCount >= expectedChunks) {
        await sql.repo.updateMany({ where: { scopeId, slug }, data: { expectedChunks: null } });
      }
      draftOf(sql)?.add(this.scope, {
        op: 'repo.size',
        repoSlug: slug,
        chunks: Math.max(chunkCount, expectedChunks ?? 0),
      });
    }
  }
}
