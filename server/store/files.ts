import { memoize, uniq } from 'es-toolkit';
import type { Visibility } from '@/server/core/access';
import { type FileKey, keyOfFile, type PreparedFile } from '@/server/core/chunk';
import { notFound } from '@/server/core/errors';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import type { Stamp } from '@/server/core/stamp';
import { change } from './change';
import { type Database, findInSlices, inSlices, type Sql } from './database';
import { diffFile } from './file-diff';
import { filesOfRepo, noteDropped, overFiles, removeFiles, removeRepo, storedFiles } from './file-rows';
import type { Prisma } from './generated/client';
import { insertRows } from './insert-rows';
import { draftOf } from './journal-draft';
import { requireStillApproved } from './parser-rows';
import { ScopeEdit } from './scope-edit';
import { writableScope } from './scopes';
import { openQuota, requireWritable } from './usage';

export interface QueuedChunk {
  seq: number;
  file: FileKey;
  /** False when the scope already holds a vector for the same text. */
  needsEmbedding: boolean;
}

/** `parserDigest` names the plug-in parser that made the chunks, if one did. */
export type ParsedFile = PreparedFile & { parserDigest?: string | undefined };

async function embeddedTexts(sql: Sql, scopeId: string, textHashes: string[]) {
  const rows = await findInSlices(uniq(textHashes), (slice) =>
    sql.vector.findMany({ where: { scopeId, textHash: { in: slice } }, select: { textHash: true } }),
  );
  return new Set(rows.map(({ textHash }) => textHash));
}

/** Even the name of a private repo is its owner's alone. */
const auditTarget = (scope: GrantedScope, files: readonly { repoSlug: string }[]) =>
  scope.visibility === 'team' ? uniq(files.map(({ repoSlug }) => repoSlug)).join(', ') : 'private content';

async function replaceFiles(sql: Sql, scope: GrantedScope, stamp: Stamp, files: ParsedFile[]) {
  await requireStillApproved(
    sql,
    scope.tenantId,
    uniq(files.flatMap(({ parserDigest }) => parserDigest ?? [])),
  );
  const edit = await ScopeEdit.begin(sql, scope);
  const quota = await openQuota(sql, scope.tenantId);
  const oldFiles = await storedFiles(sql, scope, files);
  const oldChunks = await overFiles(scope, [...oldFiles.values()], (where) =>
    sql.chunk.findMany({ where, omit: { content: true, name: true, ingestedAt: true } }),
  );
  const oldChunksOf = Map.groupBy(oldChunks.flat(), keyOfFile);
  const hasLostFiles = memoize(
    async (slug: string) =>
      (await sql.repo.count({ where: { scopeId: scope.id, slug, needsResync: true } })) > 0,
  );
  const now = new Date();
  const origin = { originId: stamp.originId, originName: stamp.originAgentIdentity, ingestedAt: now };
  const rows: Prisma.FileCreateManyInput[] = [];
  const added: { seq: number; file: FileKey; textHash: string }[] = [];
  const overQuota: { file: PreparedFile; quota: string }[] = [];
  const superseded: FileKey[] = [];
  let removed = 0;

  for (const pushed of files) {
    const file = { repoSlug: pushed.repoSlug, sourcePath: pushed.sourcePath };
    const old = oldFiles.get(keyOfFile(file));
    const addsUp = pushed.addsTo !== null && old?.batchRevision === pushed.addsTo;
    const diff = diffFile(oldChunksOf.get(keyOfFile(file)) ?? [], pushed.chunks, addsUp);
    const passed = quota.spend(diff);
    if (passed) {
      overQuota.push({ file: pushed, quota: passed });
      continue;
    }
    for (const chunk of diff.removed) edit.remove(chunk);
    for (const chunk of diff.added) {
      added.push({ seq: edit.add({ ...chunk, ...file, ...origin }), file, textHash: chunk.textHash });
    }
    await inSlices(diff.moved, async (slice) => {
      for (const { seq, to } of slice)
        await sql.chunk.updateMany({ where: { scopeId: scope.id, seq }, data: to });
    });
    edit.grow(file.repoSlug, { files: old ? 0 : 1, chunks: diff.chunks, bytes: diff.bytes });
    removed += diff.removed.length;
    if (diff.removed.length > 0 || (!old && (await hasLostFiles(file.repoSlug)))) superseded.push(file);
    rows.push({
      scopeId: scope.id,
      ...file,
      digest: pushed.digest,
      batchRevision: pushed.batchRevision,
      parserDigest: pushed.parserDigest ?? null,
      chunkCount: (old?.chunkCount ?? 0) + diff.chunks,
      byteCount: (old?.byteCount ?? 0) + diff.bytes,
      updatedAt: now,
    });
  }

  await overFiles(scope, rows, (where) => sql.file.deleteMany({ where }));
  await inSlices(rows, (data) => insertRows(sql, 'file', data));
  await edit.apply();
  noteDropped(sql, scope, superseded);
  const embedded = await embeddedTexts(
    sql,
    scope.id,
    added.map(({ textHash }) => textHash),
  );
  const queued = added.map(({ seq, file, textHash }) => ({
    seq,
    file,
    needsEmbedding: !embedded.has(textHash),
  }));
  const after = { filesWritten: rows.length, chunksAdded: added.length, chunksRemoved: removed };
  return {
    value: { queued, overQuota },
    audit: rows.length > 0 ? [{ target: auditTarget(scope, rows), after }] : [],
  };
}

/** Changes the files of the one scope that the Grant may write at this visibility. */
export async function fileWriter(database: Database, grant: TenantGrant, visibility: Visibility) {
  const scope = await writableScope(database, grant, 'kb', visibility);
  const repoKey = (slug: string) => ({ scopeId: scope.id, slug });
  const findRepo = async (sql: Sql, slug: string) =>
    scope.repos?.includes(slug) === false
      ? null
      : sql.repo.findUnique({ where: { scopeId_slug: repoKey(slug) } });

  return {
    scope,
    repo: (slug: string) => findRepo(database.read, slug),
    stored: (files: readonly FileKey[]) => storedFiles(database.read, scope, files),
    filesOf: (repoSlug: string) => filesOfRepo(database.read, scope, repoSlug),

    /** The paths of a repo that have chunks without vectors. */
    async unindexedPaths(repoSlug: string) {
      const where = { scopeId: scope.id, chunk: { repoSlug } };
      const rows = await database.read.backlog.findMany({
        where,
        select: { chunk: { select: { sourcePath: true } } },
      });
      return new Set(rows.map(({ chunk }) => chunk.sourcePath));
    },

    /** One transaction, so each file is wholly old or wholly new. */
    replace: (stamp: Stamp, files: ParsedFile[]) =>
      change(database, grant, (sql) => replaceFiles(sql, scope, stamp, files)),

    /** Returns the number of chunks removed. */
    remove: (files: readonly FileKey[]) =>
      change(database, grant, async (sql) => {
        await requireWritable(sql, scope.tenantId);
        const after = await removeFiles(sql, scope, files);
        noteDropped(sql, scope, files);
        const audit = after.filesRemoved > 0 ? [{ target: auditTarget(scope, files), after }] : [];
        return { value: after.chunksRemoved, audit };
      }),

    removeRepo: (repoSlug: string) =>
      change(database, grant, async (sql) => {
        if (!(await findRepo(sql, repoSlug))) throw notFound(scope.ownerId ? 'private repo' : 'team repo');
        await requireWritable(sql, scope.tenantId);
        const after = await removeRepo(sql, scope, repoSlug);
        return { value: after, audit: [{ target: auditTarget(scope, [{ repoSlug }]), after }] };
      }),

    setRevision: (
      repoSlug: string,
      after: { headRevision: string | null; needsResync: boolean; branch: string | null },
    ) =>
      change(database, grant, async (sql) => {
        if (!after.needsResync && (await findRepo(sql, repoSlug))?.needsResync) {
          // A whole push has said what the repo holds, so nothing that a backup has of it is wanted.
          draftOf(sql)?.add(scope, { op: 'files.drop', repoSlug, paths: null });
        }
        const data = { ...after, ...(!after.needsResync && { expectedChunks: null }) };
        const { count } = await sql.repo.updateMany({ where: repoKey(repoSlug), data });
        const entry = {
          target: auditTarget(scope, [{ repoSlug }]),
          ...(scope.visibility === 'team' && { after }),
        };
        return { value: undefined, audit: count > 0 ? [entry] : [] };
      }),

    /** What earlier pushes left unindexed in these files. Chunks that failed get a fresh try. */
    async resumeIndexing(files: readonly FileKey[]): Promise<QueuedChunk[]> {
      const found = await overFiles(scope, files, (where) =>
        database.read.chunk.findMany({
          where: { ...where, backlog: { isNot: null } },
          select: { seq: true, repoSlug: true, sourcePath: true, textHash: true },
        }),
      );
      const rows = found.flat();
      if (rows.length === 0) return [];
      const embedded = await embeddedTexts(
        database.read,
        scope.id,
        rows.map(({ textHash }) => textHash),
      );
      await database.write(
        (sql) =>
          sql.backlog.updateMany({
            where: { scopeId: scope.id, attempts: { gt: 0 } },
            data: { attempts: 0, retryAt: null, error: null },
          }),
        scope.tenantId,
      );
      return rows.map(({ seq, textHash, ...file }) => ({
        seq,
        file,
        needsEmbedding: !embedded.has(textHash),
      }));
    },
  };
}

export type FileWriter = Awaited<ReturnType<typeof fileWriter>>;
