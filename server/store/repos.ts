import { clamp } from 'es-toolkit';
import { notFound } from '@/server/core/errors';
import type { GrantedScope, TenantGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { stamped } from './chunks';
import { badCursor } from './cursor';
import type { Database } from './database';
import type { File } from './generated/client';
import { readableScopes } from './scopes';

export interface RepoAddress {
  repo: string;
  /** Defaults to the tenant's team scope. */
  scope?: string | undefined;
}

type FolderEntry = { type: 'folder'; path: string } | ({ type: 'file'; path: string } & File);

/** Rows that were lost never agree with their file's count. */
const FILE_READS = 3;

/** Sorts after every path inside the folder, because `0` follows `/`. */
const pastFolder = (folder: string) => `${folder.slice(0, -1)}0`;

/** Browses the repos and files of the scopes that the Grant reaches. */
export async function repoReader({ read: sql }: Database, grant: TenantGrant) {
  const scopes = await readableScopes(sql, grant, 'kb');
  const isOwnTeam = (scope: GrantedScope) => scope.tenantId === grant.tenantId && scope.visibility === 'team';

  async function locate({ repo, scope: scopeId }: RepoAddress) {
    const scope = scopes.find((scope) => (scopeId ? scope.id === scopeId : isOwnTeam(scope)));
    if (!scope || scope.repos?.includes(repo) === false) throw notFound('repo');
    if ((await sql.repo.count({ where: { scopeId: scope.id, slug: repo } })) === 0) throw notFound('repo');
    return { scope, where: { scopeId: scope.id, repoSlug: repo } };
  }

  return {
    async list() {
      const rows = await sql.repo.findMany({
        where: {
          OR: scopes.map(({ id, repos }) => ({ scopeId: id, ...(repos && { slug: { in: [...repos] } }) })),
        },
        include: { scope: { select: { tenantId: true, ownerId: true } } },
        orderBy: { slug: 'asc' },
      });
      const owners = await sql.identity.findMany({
        where: { id: { in: [...new Set(rows.map(({ scope }) => scope.ownerId))] } },
        select: { id: true, name: true },
      });
      return rows.map(({ scope, scopeId, slug, byteCount, ...repo }) => {
        const owner = owners.find(({ id }) => id === scope.ownerId) ?? null;
        return {
          ...repo,
          repoSlug: slug,
          scope: scopeId,
          tenantId: scope.tenantId,
          visibility: owner ? ('private' as const) : ('team' as const),
          owner,
          byteCount: Number(byteCount),
        };
      });
    },

    async files(address: RepoAddress, { cursor, limit }: PageRequest) {
      const { where } = await locate(address);
      const rows = await sql.file.findMany({
        where: { ...where, sourcePath: { gt: cursor ?? '' } },
        orderBy: { sourcePath: 'asc' },
        take: limit + 1,
      });
      return toPage(rows, limit, ({ sourcePath }) => sourcePath);
    },

    /** A folder's own entries. It jumps over each subfolder, so the size of the repo does not matter. */
    async folder(address: RepoAddress, prefix: string, { cursor, limit }: PageRequest) {
      const { where } = await locate(address);
      const paths: string[] = [];
      let last = cursor?.startsWith(prefix) ? cursor : undefined;
      while (paths.length <= limit) {
        const from = !last ? { gte: prefix } : last.endsWith('/') ? { gte: pastFolder(last) } : { gt: last };
        const rows = await sql.file.findMany({
          where: { ...where, sourcePath: { ...from, ...(prefix && { lt: pastFolder(prefix) }) } },
          select: { sourcePath: true },
          orderBy: { sourcePath: 'asc' },
          take: 25,
        });
        if (rows.length === 0) break;
        for (const row of rows) {
          const slash = row.sourcePath.indexOf('/', prefix.length);
          const path = slash < 0 ? row.sourcePath : row.sourcePath.slice(0, slash + 1);
          if (path !== last) paths.push(path);
          last = path;
        }
      }
      const page = toPage(paths, limit, (path) => path);
      const files = await sql.file.findMany({
        where: { ...where, sourcePath: { in: page.items.filter((path) => !path.endsWith('/')) } },
      });
      const byPath = new Map(files.map((file) => [file.sourcePath, file]));
      const items = page.items.flatMap((path): FolderEntry[] => {
        if (path.endsWith('/')) return [{ type: 'folder', path }];
        const file = byPath.get(path);
        return file ? [{ type: 'file', path, ...file }] : [];
      });
      return { ...page, items };
    },

    async file(
      address: RepoAddress,
      sourcePath: string,
      { cursor, limit, line }: PageRequest & { line?: number },
    ) {
      const { scope, where } = await locate(address);
      const atLine = {
        where: { ...where, sourcePath, lineEnd: { gte: line } },
        orderBy: { ordinal: 'asc' },
      } as const;
      for (let tries = 1; ; tries++) {
        const file = await sql.file.findFirst({ where: { ...where, sourcePath } });
        if (!file) throw notFound('file');
        if (cursor && !/^\d{1,9}$/.test(cursor)) throw badCursor();
        const sought = (line && (await sql.chunk.findFirst(atLine))?.ordinal) || 0;
        const skipped = cursor ? Number(cursor) : sought - (sought % limit);
        const rows = await sql.chunk.findMany({
          where: { ...where, sourcePath, ordinal: { gte: skipped } },
          orderBy: { ordinal: 'asc' },
          take: limit + 1,
        });
        // If they disagree, a push has replaced or deleted the file between the two reads.
        const agree = rows.length === clamp(file.chunkCount - skipped, 0, limit + 1);
        if (agree || tries === FILE_READS)
          return {
            file,
            skipped,
            ...toPage(stamped(scope, rows), limit, ({ ordinal }) => String(ordinal + 1)),
          };
      }
    },
  };
}
