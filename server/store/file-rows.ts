import { sumBy, uniq } from 'es-toolkit';
import { type FileKey, keyOfFile } from '@/server/core/chunk';
import { notFound } from '@/server/core/errors';
import type { ScopeKey } from '@/server/core/grant';
import { inSlices, type Sql } from './database';
import type { File } from './generated/client';
import { draftOf } from './journal-draft';
import { ScopeEdit } from './scope-edit';
import { copyVectors, type Placed } from './vector-rows';

type LimitedScope = ScopeKey & { repos?: readonly string[] | null };

interface PathsWhere {
  scopeId: string;
  repoSlug: string;
  sourcePath: { in: string[] };
}

const pathsByRepo = (files: readonly FileKey[]) =>
  uniq(files.map(({ repoSlug }) => repoSlug)).map((repoSlug) => ({
    repoSlug,
    paths: files.filter((file) => file.repoSlug === repoSlug).map(({ sourcePath }) => sourcePath),
  }));

/** Runs a query over some files of a scope, one repo and one slice at a time. */
export async function overFiles<Result>(
  scope: LimitedScope,
  files: readonly FileKey[],
  run: (where: PathsWhere) => PromiseLike<Result>,
) {
  const results: Result[] = [];
  for (const { repoSlug, paths } of pathsByRepo(files)) {
    if (scope.repos && !scope.repos.includes(repoSlug)) throw notFound('repo');
    results.push(
      ...(await inSlices(paths, (slice) => run({ scopeId: scope.id, repoSlug, sourcePath: { in: slice } }))),
    );
  }
  return results;
}

export async function storedFiles(sql: Sql, scope: LimitedScope, files: readonly FileKey[]) {
  const rows = await overFiles(scope, files, (where) => sql.file.findMany({ where }));
  return new Map(rows.flat().map((row) => [keyOfFile(row), row]));
}

export const filesOfRepo = (sql: Sql, scope: ScopeKey, repoSlug: string): Promise<FileKey[]> =>
  sql.file.findMany({ where: { scopeId: scope.id, repoSlug }, select: { repoSlug: true, sourcePath: true } });

/** Journals that no restore may bring back what these files held until now. */
export function noteDropped(sql: Sql, scope: ScopeKey, files: readonly FileKey[]) {
  for (const dropped of pathsByRepo(files)) draftOf(sql)?.add(scope, { op: 'files.drop', ...dropped });
}

export async function removeFiles(sql: Sql, scope: LimitedScope, keys: readonly FileKey[]) {
  const files = [...(await storedFiles(sql, scope, keys)).values()];
  const edit = await ScopeEdit.begin(sql, scope);
  await overFiles(scope, files, async (where) => {
    const chunks = await sql.chunk.findMany({ where, select: { seq: true, textHash: true } });
    for (const chunk of chunks) edit.remove(chunk);
    await sql.file.deleteMany({ where });
  });
  for (const file of files)
    edit.grow(file.repoSlug, { files: -1, chunks: -file.chunkCount, bytes: -file.byteCount });
  await edit.apply();
  return { filesRemoved: files.length, chunksRemoved: sumBy(files, ({ chunkCount }) => chunkCount) };
}

export async function removeRepo(sql: Sql, scope: LimitedScope, repoSlug: string) {
  const removed = await removeFiles(sql, scope, await filesOfRepo(sql, scope, repoSlug));
  await sql.repo.deleteMany({ where: { scopeId: scope.id, slug: repoSlug } });
  draftOf(sql)?.add(scope, { op: 'repo.size', repoSlug, chunks: null });
  return removed;
}

/** Copies files with their chunks and vectors. A path that the target already has is left as it is. */
export async function copyFiles(from: Placed, to: Placed, offered: File[]) {
  const present = await storedFiles(to.sql, to.scope, offered);
  const files = offered.filter((file) => !present.has(keyOfFile(file)));
  const chunks = (await overFiles(from.scope, files, (where) => from.sql.chunk.findMany({ where }))).flat();
  const edit = await ScopeEdit.begin(to.sql, to.scope);
  for (const chunk of chunks) edit.add(chunk);
  for (const file of files)
    edit.grow(file.repoSlug, { files: 1, chunks: file.chunkCount, bytes: file.byteCount });
  await inSlices(files, (slice) =>
    to.sql.file.createMany({ data: slice.map((file) => ({ ...file, scopeId: to.scope.id })) }),
  );
  await edit.apply();
  await copyVectors(from, to, chunks);
  return chunks.length;
}
