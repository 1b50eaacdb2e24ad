import { notFound } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { change } from './change';
import { cursorOf, olderThan } from './cursor';
import type { Database } from './database';
import type { Job, JobKind } from './generated/client';

export type { Job, JobKind };

const ENDED = { status: { not: 'running' } } as const;
const NEWEST = { orderBy: { startedAt: 'desc' } } as const;

/** Backups, drills, restores, imports and erasures. Starting one is audited; its progress is not. */
export function jobLog(database: Database, grant: DeploymentGrant) {
  const { read, write } = database;
  return {
    begin: (id: string, kind: JobKind, request: { tenant?: string }) =>
      change(database, grant, async (sql) => {
        const actorName = grant.actor.email ?? grant.actor.name;
        const job = await sql.job.create({
          data: {
            id,
            kind,
            status: 'running',
            actorName,
            request: JSON.stringify(request),
            step: 'Waiting',
            done: 0,
            total: 0,
            startedAt: new Date(),
          },
        });
        const entry = { target: job.id, after: request };
        // A tenant sees in its own log that it was exported or restored.
        const concerned =
          kind !== 'erasure' &&
          request.tenant &&
          (await sql.tenant.findFirst({ where: { id: request.tenant, status: { not: 'deleted' } } }));
        return { value: job, audit: concerned ? [entry, { ...entry, tenantId: concerned.id }] : [entry] };
      }),

    /** It fails for a job that has ended, perhaps on another replica. */
    update: (id: string, data: Partial<Job>) =>
      write((sql) => sql.job.update({ where: { id, status: 'running' }, data })),

    noteProgress: (id: string, data: Pick<Job, 'step' | 'done' | 'total'>) =>
      write((sql) => sql.job.updateMany({ where: { id, status: 'running' }, data }), 'all progress'),

    async get(id: string) {
      const job = await read.job.findUnique({ where: { id } });
      if (!job) throw notFound('job');
      return job;
    },

    async list(kind: JobKind | undefined, { cursor, limit }: PageRequest) {
      const rows = await read.job.findMany({
        where: { kind, ...olderThan('startedAt', cursor) },
        orderBy: [{ startedAt: 'desc' }, { id: 'desc' }],
        take: limit + 1,
      });
      return toPage(rows, limit, ({ startedAt, id }) => cursorOf(startedAt, id));
    },

    running: () => read.job.findMany({ where: { status: 'running' }, orderBy: { startedAt: 'asc' } }),

    last: (kind: JobKind, request?: string) =>
      read.job.findFirst({ where: { kind, request, ...ENDED }, ...NEWEST }),

    /** Of the whole deployment, which an export is not. */
    lastWholeBackup: (status?: 'succeeded') =>
      read.job.findFirst({
        where: {
          kind: 'backup',
          NOT: { request: { contains: '"tenant"' } },
          ...(status ? { status } : ENDED),
        },
        ...NEWEST,
      }),

    /** One that got as far as its first checkpoint: for a restore, its safety copy. */
    lastChanging: (kind: JobKind, request?: string) =>
      read.job.findFirst({ where: { kind, request, result: { not: null } }, ...NEWEST }),
  };
}
