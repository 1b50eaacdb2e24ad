import { type Command, Option, type OptionValues } from 'commander';
import { counted } from '@/server/core/counted';
import type { Outputs } from '@/server/routers/root';
import { NONE, orNull, wholeNumberOrNone } from './arguments';
import { allPages, clientCommand, connect } from './client';
import { report, table } from './output';

type Tenant = Outputs['tenants']['create'];

const tenantTable = (tenants: Tenant[]) =>
  table(
    ['SLUG', 'NAME', 'STATUS', 'SPOOF MODE', 'REPOS', 'CHUNKS', 'BYTES', 'MEMORIES'],
    tenants.map(({ slug, name, status, eraseAt, spoofMode, usage }) => [
      slug,
      name,
      eraseAt ? `to be erased at ${eraseAt}` : status,
      spoofMode ?? 'default',
      usage.repos,
      usage.chunks,
      usage.bytes,
      usage.memories,
    ]),
  );

const withSettings = (command: Command) =>
  command
    .option('--name <name>', 'the name that people see')
    .addOption(
      new Option(
        '--spoof-mode <mode>',
        `what a false stamp leads to; ${NONE} follows the deployment`,
      ).choices(['overwrite', 'reject', NONE]),
    )
    .option('--max-chunks <count>', `a quota, or ${NONE}`, wholeNumberOrNone)
    .option('--max-bytes <count>', `a quota, or ${NONE}`, wholeNumberOrNone)
    .option('--max-memories <count>', `a quota, or ${NONE}`, wholeNumberOrNone)
    .option(
      '--requests-per-minute <count>',
      `a rate, or ${NONE} to follow the deployment`,
      wholeNumberOrNone,
    );

const settingsOf = (options: OptionValues) => ({
  name: options.name,
  spoofMode: orNull(options.spoofMode),
  maxChunks: orNull(options.maxChunks),
  maxBytes: orNull(options.maxBytes),
  maxMemories: orNull(options.maxMemories),
  requestsPerMinute: orNull(options.requestsPerMinute),
});

export function addTenantCommands(program: Command) {
  const command = program.command('tenant').description("manage tenants, with an operator's token");
  const show = (options: OptionValues, tenant: Tenant) =>
    report(options, tenant, () => tenantTable([tenant]));

  withSettings(clientCommand(command, 'create <slug>', 'create a tenant')).action(
    async (slug: string, options) =>
      show(
        options,
        await connect(options).tenants.create.mutate({
          ...settingsOf(options),
          slug,
          name: options.name ?? slug,
        }),
      ),
  );

  clientCommand(command, 'list', 'list tenants').action(async (options) => {
    const client = connect(options);
    const items = await allPages((cursor) => client.tenants.list.query({ cursor, limit: 200 }));
    report(options, { items }, () => tenantTable(items));
  });

  withSettings(
    clientCommand(command, 'update <slug>', "change a tenant's name, spoof mode or quotas"),
  ).action(async (tenant: string, options) =>
    show(options, await connect(options).tenants.update.mutate({ ...settingsOf(options), tenant })),
  );

  clientCommand(
    command,
    'suspend <slug>',
    "refuse a tenant's members and tokens, and keep its content",
  ).action(async (tenant: string, options) =>
    show(options, await connect(options).tenants.suspend.mutate({ tenant })),
  );

  clientCommand(command, 'resume <slug>', 'end a suspension').action(async (tenant: string, options) =>
    show(options, await connect(options).tenants.resume.mutate({ tenant })),
  );

  clientCommand(command, 'erase <slug>', 'suspend a tenant, and erase it everywhere after the grace period')
    .option('--yes', 'confirm the erasure')
    .option('--cancel', 'call a scheduled erasure off')
    .action(async (tenant: string, options) => {
      if (!options.yes && !options.cancel)
        throw new Error('Add --yes to schedule the erasure, or --cancel to call it off.');
      const { tenants } = connect(options);
      const result = await (options.cancel
        ? tenants.cancelErasure.mutate({ tenant })
        : tenants.erase.mutate({ tenant, confirm: tenant }));
      report(options, result, () => [
        result.eraseAt
          ? `${tenant} is suspended, and will be erased at ${result.eraseAt}.`
          : `${tenant} will not be erased, and is ${result.status}.`,
      ]);
    });

  clientCommand(command, 'reindex <slug>', "rebuild a tenant's indexes from the database").action(
    async (tenant: string, options) => {
      const answer = await connect(options).indexing.rebuild.mutate({ tenant });
      report(options, answer, () => [
        `Queued ${counted(answer.queued, 'chunk')}. Nothing is embedded again.`,
      ]);
    },
  );
}
