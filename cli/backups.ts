import { basename } from 'node:path';
import type { Command, OptionValues } from 'commander';
import { counted } from '@/server/core/counted';
import type { Outputs } from '@/server/routers/root';
import { allPages, clientCommand, connect } from './client';
import { followJob } from './jobs';
import { note, report, table } from './output';

const showNew = (options: OptionValues, backup: Outputs['backups']['create']) =>
  report(options, backup, () => [
    `${backup.location}: ${counted(backup.tenants, 'tenant')}, ${counted(backup.memories, 'memory', 'memories')}, ${counted(backup.chunks ?? 0, 'chunk')}, verified.`,
  ]);

export function addBackupCommands(program: Command) {
  const command = program
    .command('backup')
    .description("back up, export and import, with an operator's token");

  clientCommand(command, 'create', 'take a backup now').action(async (options) =>
    showNew(options, await connect(options).backups.create.mutate()),
  );

  clientCommand(command, 'list', 'list backups').action(async (options) => {
    const answer = await connect(options).backups.list.query();
    for (const { id, fault } of answer.unusable) note(`${id} cannot be used: ${fault}.`);
    const rows = answer.items.map((row) => [
      row.id,
      row.kind,
      row.tenant ?? 'all',
      row.memories,
      row.chunks ?? 'pruned',
      row.bytes,
      row.isShort ? 'after a loss' : 'whole',
    ]);
    report(options, answer, () =>
      table(['ID', 'KIND', 'TENANTS', 'MEMORIES', 'CHUNKS', 'BYTES', 'STATE'], rows),
    );
  });

  clientCommand(command, 'drill', 'restore into a scratch database, and compare it with the live one').action(
    async (options) => {
      const client = connect(options);
      await followJob(client, options, await client.backups.drill.mutate());
    },
  );

  clientCommand(
    command,
    'export <tenant>',
    'write one tenant to the backup target, for another deployment',
  ).action(async (tenant: string, options) =>
    showNew(options, await connect(options).backups.export.mutate({ tenant })),
  );

  clientCommand(
    command,
    'import <name>',
    "import an export or a Neo.mjs bundle from the imports folder of the server's home",
  )
    .option('--unowned-to <tenant>', "the tenant that takes a bundle's shared memories and ownerless rows")
    .action(async (name: string, options) => {
      const client = connect(options);
      await followJob(
        client,
        options,
        await client.imports.start.mutate({ name: basename(name), unownedTo: options.unownedTo }),
      );
    });

  clientCommand(
    program,
    'alerts',
    'look for trouble now and list open alerts; exits 1 if one is critical',
  ).action(async (options) => {
    const client = connect(options);
    if ((await client.me.query()).deploymentRole === 'operator') await client.alerts.check.query();
    const items = await allPages((cursor) =>
      client.alerts.list.query({ status: 'open', cursor, limit: 200 }),
    );
    const rows = items.map(({ severity, tenantId, title, detail }) => [
      severity,
      tenantId ?? '',
      title,
      detail,
    ]);
    report(options, { items }, () =>
      rows.length > 0 ? table(['SEVERITY', 'TENANT', 'ALERT', 'DETAIL'], rows) : ['No open alerts.'],
    );
    if (items.some(({ severity }) => severity === 'critical')) process.exitCode = 1;
  });
}
