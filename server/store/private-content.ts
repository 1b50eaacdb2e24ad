import { counted } from '@/server/core/counted';
import { badField } from '@/server/core/errors';
import type { ScopeKey } from '@/server/core/grant';
import type { Sql } from './database';
import { copyFiles, removeRepo } from './file-rows';
import { deleteMemories, moveMemories } from './memory-rows';
import { ensureScope, findScope, TEAM_OWNER } from './scopes';
import { inPages } from './tables';
import { requireUnpaused } from './usage';

/** What becomes of a leaver's private content. */
export interface Bequest {
  privateContent?: 'purge' | 'hand-over' | undefined;
  /** A member's or an agent's id, or `team`. */
  heir?: string | undefined;
}

export async function privateContentOf(sql: Sql, tenantId: string, ownerId: string) {
  const count = async (substrate: 'kb' | 'memory') => {
    const scope = await findScope(sql, { tenantId, substrate, ownerId });
    return scope ? sql.chunk.count({ where: { scopeId: scope.id } }) : 0;
  };
  return { chunks: await count('kb'), memories: await count('memory') };
}

async function heirIdOf(sql: Sql, tenantId: string, leaverId: string, heir: string | undefined) {
  if (heir === 'team') return TEAM_OWNER;
  const belongs = { disabledAt: null, OR: [{ tenantId }, { memberships: { some: { tenantId } } }] };
  if (heir && heir !== leaverId && (await sql.identity.count({ where: { id: heir, ...belongs } })) > 0)
    return heir;
  throw badField('heir', 'heir: must be "team", or the id of another member or agent of this tenant');
}

/** Where the heir has a file at the same path, the heir's stays. */
async function emptyRepos(sql: Sql, scope: ScopeKey, heirId: string | undefined) {
  for (const { slug } of await sql.repo.findMany({ where: { scopeId: scope.id } })) {
    if (heirId !== undefined) {
      const to = { sql, scope: await ensureScope(sql, { ...scope, ownerId: heirId }) };
      const pages = inPages(sql.file.findMany, { scopeId: scope.id, repoSlug: slug }, 'sourcePath');
      for await (const files of pages)
        await copyFiles(
          { sql, scope },
          to,
          files.map((file) => ({ ...file, updatedAt: new Date() })),
        );
    }
    await removeRepo(sql, scope, slug);
  }
}

/** Purges or hands over what an identity holds privately. Returns what the audit log should say of it. */
export async function bequeath(
  sql: Sql,
  tenantId: string,
  ownerId: string,
  { privateContent, heir }: Bequest,
) {
  const held = await privateContentOf(sql, tenantId, ownerId);
  if (!privateContent) {
    if (held.chunks + held.memories === 0) return undefined;
    const message = `privateContent: they hold ${counted(held.memories, 'private memory or summary', 'private memories or summaries')} and ${counted(held.chunks, 'private chunk')}, so say "purge" or "hand-over"`;
    throw badField('privateContent', message);
  }
  await requireUnpaused(sql, tenantId);
  const heirId = privateContent === 'hand-over' ? await heirIdOf(sql, tenantId, ownerId, heir) : undefined;

  const memories = await findScope(sql, { tenantId, substrate: 'memory', ownerId });
  if (memories)
    await (heirId === undefined ? deleteMemories(sql, memories, {}) : moveMemories(sql, memories, heirId));

  const files = await findScope(sql, { tenantId, substrate: 'kb', ownerId });
  if (files) await emptyRepos(sql, files, heirId);
  return { privateContent, heir: heirId === undefined ? undefined : heir, ...held };
}
