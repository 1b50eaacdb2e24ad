import { Command } from 'commander';
import { version } from '@/package.json';
import { addBackupCommands } from './backups';
import { addCheckCommands } from './checks';
import { addContentCommands } from './content';
import { addDoctorCommand } from './doctor';
import { addHostCommands } from './host';
import { addModelCommands } from './model';
import { addParserCommands } from './parser/commands';
import { addPushCommand } from './push/command';
import { addHookCommands } from './push/hook';
import { addRestoreCommands } from './restore';
import { addTenantCommands } from './tenants';
import { addTokenCommands } from './tokens';

export const program = new Command('bulkhead')
  .description(
    'A knowledge base and memory store for AI agents, shared by tenants who do not trust each other.',
  )
  .version(version)
  .showHelpAfterError('Add --help for usage.')
  .addHelpText('after', '\nCommands that call a server read BULKHEAD_URL and BULKHEAD_TOKEN.');

const GROUPS = {
  'For tenants:': [addPushCommand, addContentCommands, addHookCommands, addParserCommands, addTokenCommands],
  'For operators:': [
    addTenantCommands,
    addBackupCommands,
    addRestoreCommands,
    addCheckCommands,
    addModelCommands,
  ],
  "On the server's host:": [addHostCommands, addDoctorCommand],
};

for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}
program.commandsGroup('Help:').helpCommand(true);
