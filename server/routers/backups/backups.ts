import { z } from 'zod';
import { importsFolder, listImports } from '@/server/backup/import';
import { summaryOf } from '@/server/backup/take';
import { messageOf, Refusal } from '@/server/core/errors';
import { plainText, tenantSlug } from '@/server/core/names';
import { HOUR_MS } from '@/server/core/time';
import { inDeployment, router } from '@/server/routers/operation';
import { instant, listOf } from '@/server/routers/schemas';
import type { Job } from '@/server/store/jobs';
import { backupOutput, jobOutput, newBackupOutput, presentJob } from './jobs';

const permission = 'deployment:manage';

async function backupFrom(started: Promise<{ finished: Promise<Job> }>) {
  const { status, result, error } = await (await started).finished;
  if (status !== 'succeeded') throw new Refusal('SERVICE_UNAVAILABLE', `The backup failed: ${error}`);
  return JSON.parse(result ?? '');
}

export const backups = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /backups',
    summary: 'List the backups in the target, and the schedule',
  })
    .output(
      listOf(backupOutput).extend({
        unusable: z.array(z.object({ id: z.string(), fault: z.string() })),
        location: z.string(),
        isEncrypted: z.boolean(),
        shipsJournal: z.boolean(),
        everyHours: z.number().describe('0 when backups are not scheduled.'),
        drillEveryHours: z.number(),
        keepDays: z.object({ kb: z.number(), memory: z.number() }),
        lastBackupAt: instant.nullable(),
      }),
    )
    .query(async ({ ctx: { services } }) => {
      const { archive, shipped } = services.vault;
      const { everyMs, drillEveryMs, keepDays, ageKey } = services.settings.backups;
      const listed = await archive.list().catch((error) => {
        throw new Refusal(
          'SERVICE_UNAVAILABLE',
          `${archive.target.location} cannot be read: ${messageOf(error)}`,
        );
      });
      return {
        items: listed.flatMap(({ manifest }) => (manifest ? [summaryOf(manifest)] : [])),
        unusable: listed.flatMap((backup) => (backup.manifest ? [] : [backup])),
        location: archive.target.location,
        isEncrypted: ageKey !== undefined,
        shipsJournal: shipped !== undefined,
        everyHours: everyMs / HOUR_MS,
        drillEveryHours: drillEveryMs / HOUR_MS,
        keepDays,
        lastBackupAt: await services.backups.lastBackupAt(),
      };
    }),

  create: inDeployment({
    permission,
    route: 'POST /backups',
    summary: 'Take a backup. It answers when the backup is complete and verified',
    event: 'backup.create',
  })
    .output(newBackupOutput)
    .mutation(({ ctx }) => backupFrom(ctx.services.backups.backUp(ctx.grant, { kind: 'manual' }))),

  export: inDeployment({
    permission,
    route: 'POST /tenants/{tenant}/export',
    summary:
      "Write one tenant to the backup target, for another deployment to import. It shows in the tenant's audit log",
    event: 'tenant.export',
  })
    .input(z.object({ tenant: tenantSlug }))
    .output(newBackupOutput)
    .mutation(async ({ ctx: { services, grant }, input: { tenant } }) => {
      await services.store.registry(grant).get(tenant);
      return backupFrom(services.backups.backUp(grant, { kind: 'export', tenant }));
    }),

  drill: inDeployment({
    permission,
    route: 'POST /drills',
    summary: 'Start a restore into a scratch database, and compare it with the live one',
    event: 'backup.drill',
  })
    .output(jobOutput)
    .mutation(async ({ ctx }) => presentJob((await ctx.services.backups.drill(ctx.grant)).job)),
});

export const imports = router({
  list: inDeployment({
    permission: 'deployment:inspect',
    route: 'GET /imports',
    summary: "List the exports and Neo.mjs bundles in the home's imports folder",
  })
    .output(
      listOf(z.object({ name: z.string(), kind: z.enum(['export', 'bundle']) })).extend({
        folder: z.string(),
      }),
    )
    .query(async ({ ctx: { services } }) => ({
      items: await listImports(services.settings),
      folder: importsFolder(services.settings),
    })),

  start: inDeployment({
    permission,
    route: 'POST /imports',
    summary: 'Start importing one of them',
    event: 'tenant.import',
  })
    .input(
      z.object({
        name: plainText(255),
        unownedTo: tenantSlug
          .optional()
          .describe("The tenant that takes a bundle's shared memories and ownerless rows."),
      }),
    )
    .output(jobOutput)
    .mutation(async ({ ctx, input }) =>
      presentJob((await ctx.services.backups.import(ctx.grant, input)).job),
    ),
});
