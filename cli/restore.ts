import { type Command, Option, type OptionValues } from 'commander';
import { counted } from '@/server/core/counted';
import { pastTime } from './arguments';
import { clientCommand, connect } from './client';
import { loadServer } from './host';
import { describeChanges, followJob, stepBar } from './jobs';
import { note, report } from './output';

function stopUnconfirmed() {
  note('Nothing was changed. Add --yes to go ahead.');
  process.exitCode = 1;
}

async function onHost(options: OptionValues) {
  if (options.tenant || options.substrate || options.at) {
    throw new Error(
      'One tenant, one substrate or an earlier time is restored through the running server: add --online.',
    );
  }
  const bar = stepBar();
  const request = { backup: options.backup, skipGaps: options.skipGaps, isPreview: !options.yes };
  const result = await (await loadServer()).restoreOnHost(process.env, request, bar.update).finally(bar.stop);
  for (const gap of result.gaps) note(gap);
  const contents = `${counted(result.tenants, 'tenant')}, with ${counted(result.memories, 'memory', 'memories')} and ${counted(result.chunks, 'chunk')}`;
  const sources = `${counted(result.backups.length, 'backup')} and ${result.journalEntries.toLocaleString('en')} journal entries`;
  report(options, result, () => [
    `${options.yes ? 'Restored' : 'Would restore'} ${contents}, from ${sources}.`,
  ]);
  if (!options.yes) return stopUnconfirmed();
  if (!options.json) note('Start the server; it rebuilds its indexes by itself.');
}

async function online(options: OptionValues) {
  const client = connect(options);
  const { tenant, substrate, at, reviveDeleted, backup, skipGaps } = options;
  const request = { tenant, substrate, at, reviveDeleted, backup, skipGaps };
  if (options.yes)
    return followJob(
      client,
      options,
      await client.restores.start.mutate({ ...request, confirm: tenant ?? 'everything' }),
    );
  const preview = await client.restores.preview.query(request);
  for (const gap of preview.gaps) note(gap);
  report(options, preview, () => describeChanges(preview.tenants));
  stopUnconfirmed();
}

export function addRestoreCommands(program: Command) {
  clientCommand(
    program,
    'restore',
    'restore from backups and the journal: on the host with the server stopped, or --online',
  )
    .addOption(new Option('--latest', 'to the latest point, in which every deletion holds').conflicts('at'))
    .option('--yes', 'go ahead; without it, only show what would change')
    .option('--backup <id>', 'start from this backup instead of the newest whole one')
    .option('--skip-gaps', 'go on although journal entries are missing')
    .option('--online', "through the running server, with an operator's token")
    .option('--tenant <slug>', 'online: this tenant only')
    .addOption(new Option('--substrate <name>', 'online: this substrate only').choices(['kb', 'memory']))
    .option('--at <time>', 'online: put memories back as they were then, such as 2027-01-31T12:00Z', pastTime)
    .option('--revive-deleted', 'online, with --at: also bring back what users deleted after that time')
    .action(async (options) => {
      if (!options.latest && !options.at)
        throw new Error('Say where to restore to: --latest, or --at with a time.');
      await (options.online ? online(options) : onHost(options));
    });

  clientCommand(program, 'undo-restore <job>', 'go back to the safety copy of the latest restore').action(
    async (id: string, options) => {
      const client = connect(options);
      await followJob(client, options, await client.restores.undo.mutate({ id }));
    },
  );
}
