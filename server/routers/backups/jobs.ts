import { z } from 'zod';
import { drillReport } from '@/server/backup/drill';
import { erasureReport } from '@/server/backup/erase';
import { importReport } from '@/server/backup/import';
import { BACKUP_KINDS } from '@/server/backup/manifest';
import { restoreReport } from '@/server/backup/restore';
import { SUBSTRATES } from '@/server/core/access';
import { inDeployment, router } from '@/server/routers/operation';
import { byId, instant, paged, pageOf } from '@/server/routers/schemas';
import type { Job } from '@/server/store/jobs';

export const backupOutput = z.object({
  id: z.string(),
  kind: z.enum(BACKUP_KINDS),
  createdAt: z.iso.datetime(),
  tenants: z.int(),
  tenant: z.string().nullable().describe('Set when it holds that tenant only.'),
  chunks: z.int().nullable().describe('Null once its knowledge base has been pruned.'),
  memories: z.int().describe('With summaries.'),
  bytes: z.int(),
  isEncrypted: z.boolean(),
  isShort: z
    .boolean()
    .describe('It was taken while content was lost, so restores start from an earlier one.'),
});
export const newBackupOutput = backupOutput.extend({ location: z.string() });

const common = z.object({
  id: z.string(),
  status: z.enum(['running', 'succeeded', 'failed']),
  actorName: z.string(),
  request: z.object({
    kind: z.enum(BACKUP_KINDS).optional(),
    tenant: z.string().optional(),
    substrate: z.enum(SUBSTRATES).optional(),
    at: z.string().optional(),
    reviveDeleted: z.boolean().optional(),
    withoutJob: z.string().optional().describe('The restore that this one undoes.'),
    name: z.string().optional(),
  }),
  step: z.string(),
  done: z.int(),
  total: z.int(),
  error: z.string().nullable(),
  startedAt: instant,
  finishedAt: instant.nullable(),
});

const jobOf = <Kind extends Job['kind'], Result extends z.ZodType>(kind: Kind, result: Result) =>
  common.extend({ kind: z.literal(kind), result: result.nullable() });

export const jobOutput = z.discriminatedUnion('kind', [
  jobOf('backup', newBackupOutput),
  jobOf('drill', drillReport),
  jobOf('restore', restoreReport),
  jobOf('import', importReport),
  jobOf('erasure', erasureReport),
]);

export const presentJob = (job: Job): z.input<typeof jobOutput> => ({
  ...job,
  request: JSON.parse(job.request),
  result: JSON.parse(job.result ?? 'null'),
});

const permission = 'deployment:inspect';

export const jobs = router({
  list: inDeployment({
    permission,
    route: 'GET /jobs',
    summary: 'List backups, drills, restores, imports and erasures, newest first',
  })
    .input(
      z.object({ kind: z.enum(['backup', 'drill', 'restore', 'import', 'erasure']).optional(), ...paged() }),
    )
    .output(pageOf(jobOutput))
    .query(async ({ ctx, input }) => {
      const page = await ctx.services.store.jobs(ctx.grant).list(input.kind, input);
      return { ...page, items: page.items.map(presentJob) };
    }),

  get: inDeployment({ permission, route: 'GET /jobs/{id}', summary: "Show a job's progress or report" })
    .input(byId)
    .output(jobOutput)
    .query(async ({ ctx, input }) => presentJob(await ctx.services.store.jobs(ctx.grant).get(input.id))),
});
