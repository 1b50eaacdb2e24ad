import { badField, notFound } from '@/server/core/errors';
import type { TenantGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { change } from './change';
import type { Database, Sql } from './database';
import type { Pull, Remote } from './generated/client';
import { issueToAgent, type TokenDigest } from './tokens';
import { requireWritable } from './usage';

export type { Remote };
export type RemoteTerms = Pick<Remote, 'repoSlug' | 'url' | 'branch' | 'everyMinutes'>;

const MOST_PER_TENANT = 100;

/** The git repositories that the server pulls for the Grant's tenant. */
export function remoteStore(database: Database, grant: TenantGrant) {
  const { tenantId, repos } = grant;
  const mine = { tenantId, ...(repos && { repoSlug: { in: [...repos] } }) };

  async function find(sql: Sql, id: string) {
    const remote = await sql.remote.findFirst({ where: { ...mine, id } });
    if (!remote) throw notFound('remote');
    return remote;
  }

  return {
    get: (id: string) => find(database.read, id),

    async list() {
      const remotes = await database.read.remote.findMany({ where: mine, orderBy: { repoSlug: 'asc' } });
      const pulls = await database.read.pull.findMany({ where: { tenantId } });
      return remotes.map((remote) => ({
        ...remote,
        lastPull: pulls.find(({ remoteId }) => remoteId === remote.id) ?? null,
      }));
    },

    /** Its files are pushed like anyone's, under a token that can write this one repo and read nothing. It ends when its issuer does. */
    create: (terms: RemoteTerms, sealed: string, digest: TokenDigest) =>
      change(database, grant, async (sql) => {
        const others = await sql.remote.findMany({ where: { tenantId }, select: { repoSlug: true } });
        if (others.some(({ repoSlug }) => repoSlug === terms.repoSlug))
          throw badField('repoSlug', 'repoSlug: this repo already has a remote', 'CONFLICT');
        if (others.length >= MOST_PER_TENANT)
          throw badField('repoSlug', `A tenant has at most ${MOST_PER_TENANT} remotes.`, 'CONFLICT');
        const token = await issueToAgent(
          sql,
          grant,
          'git-pull',
          {
            scopes: ['kb:write'],
            repos: [terms.repoSlug],
            visibility: 'team',
            expiresAt: grant.credential.expiresAt,
          },
          digest,
        );
        const remote = await sql.remote.create({
          data: {
            id: randomId('remote'),
            tenantId,
            ...terms,
            sealed,
            tokenId: token.value.id,
            createdAt: new Date(),
          },
        });
        return { value: remote, audit: [{ target: remote.id, after: terms }, ...token.audit] };
      }),

    remove: (id: string) =>
      change(database, grant, async (sql) => {
        const { tokenId, repoSlug, url } = await find(sql, id);
        await sql.token.updateMany({
          where: { id: tokenId, tenantId, revokedAt: null },
          data: { revokedAt: new Date() },
        });
        await sql.pull.deleteMany({ where: { remoteId: id } });
        await sql.remote.delete({ where: { id } });
        return { value: { id }, audit: [{ target: id, before: { repoSlug, url } }] };
      }),

    noteRequest: (id: string, after: object) =>
      change(database, grant, async (sql) => {
        await requireWritable(sql, tenantId);
        return { value: await find(sql, id), audit: [{ target: id, after }] };
      }),

    notePull: (remoteId: string, outcome: Pick<Pull, 'revision' | 'error'>) =>
      database.write(async (sql) => {
        if ((await sql.remote.count({ where: { ...mine, id: remoteId } })) === 0) return;
        const update = { ...outcome, at: new Date() };
        await sql.pull.upsert({ where: { remoteId }, create: { remoteId, tenantId, ...update }, update });
      }, tenantId),
  };
}

/** For the schedule and for webhooks, which come before any Grant: which remotes there are, and whose. */
export const allRemotes = ({ read }: Database) => ({
  tenantOf: async (id: string) =>
    (await read.remote.findUnique({ where: { id }, select: { tenantId: true } }))?.tenantId,

  async scheduled() {
    const remotes = await read.remote.findMany({
      where: { everyMinutes: { not: null } },
      select: { id: true, tenantId: true, everyMinutes: true, createdAt: true },
    });
    const pulledAt = new Map(
      (await read.pull.findMany({ select: { remoteId: true, at: true } })).map(({ remoteId, at }) => [
        remoteId,
        at,
      ]),
    );
    return remotes.map((remote) => ({ ...remote, pulledAt: pulledAt.get(remote.id) }));
  },
});
