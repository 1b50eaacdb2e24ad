import { Command } from 'commander';
import { version } from '@/package.json';
import { messageOf } from '@/server/core/errors';
import { addBackupCommands } from './backups';
import { addCheckCommands } from './checks';
import { addContentCommands } from './content';
import { addDoctorCommand } from './doctor';
import { addHostCommands } from './host';
import { addModelCommands } from './model';
import { note, print } from './output';
import { addParserCommands } from './parser/commands';
import { addPushCommand } from './push/command';
import { addHookCommands } from './push/hook';
import { addRestoreCommands } from './restore';
import { addTenantCommands } from './tenants';
import { addTokenCommands } from './tokens';

const program = new Command('bulkhead')
  .description(
    'A knowledge base and memory store for AI agents, shared by tenants who do not trust each other.',
  )
  .version(version)
  .showHelpAfterError('Add --help for usage.')
  .addHelpText('after', '\nCommands that call a server read BULKHEAD_URL and BULKHEAD_TOKEN.');

for (const add of [
  addHostCommands,
  addDoctorCommand,
  addPushCommand,
  addHookCommands,
  addModelCommands,
  addContentCommands,
  addParserCommands,
  addTenantCommands,
  addTokenCommands,
  addCheckCommands,
  addBackupCommands,
  addRestoreCommands,
]) {
  add(program);
}

// A reader such as `head` may leave early.
process.stdout.on('error', () => process.exit());

await program.parseAsync().catch((error) => {
  if (process.argv.includes('--json')) print(JSON.stringify({ error: messageOf(error) }));
  note(`bulkhead: ${messageOf(error)}`);
  process.exitCode = 1;
});
