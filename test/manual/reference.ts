// The parts of the manual that are generated from the code.
import { upperFirst } from 'es-toolkit';
import { TENANT_OPTION } from '@/cli/client';
import { program } from '@/cli/program';
import { operations } from '@/server/routers/root';
import { code, table } from './markdown';

const SHARED_OPTIONS = ['--json', '--url'];

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) =>
  command.parent === program ? command.name() : `${nameOf(command.parent)} ${command.name()}`;

function optionRow(command, option) {
  const meaning = upperFirst(command.createHelp().optionDescription(option)).replaceAll('"', '`');
  return [code(option.flags), option.mandatory ? `${meaning}. Required` : meaning];
}

function commandSection(command) {
  const tenant = command.options.find((option) => option === TENANT_OPTION);
  const usage = [
    nameOf(command),
    command.usage().replace('[options]', '').trim(),
    tenant && `[${tenant.flags}]`,
  ];
  const rows = command.options
    .filter((option) => option !== tenant && !option.hidden && !SHARED_OPTIONS.includes(option.long))
    .map((option) => optionRow(command, option));
  const about = `**${code(`bulkhead ${usage.filter(Boolean).join(' ')}`)}** ${upperFirst(command.description())}.`;
  return rows.length > 0 ? [about, table(['Option', 'Meaning'], rows)] : [about];
}

export const cliReference = () =>
  program.commands
    .flatMap((command) => [
      `## ${command.name()}`,
      ...(command.commands.length > 0 ? [`${upperFirst(command.description())}.`] : []),
      ...leavesOf(command).flatMap(commandSection),
    ])
    .join('\n\n');

function toolRow({ tool, procedure, permission }) {
  const fields = procedure._def.inputs.flatMap(({ shape }) => Object.entries(shape));
  const inputs = fields
    .filter(([name]) => name !== 'tenant')
    .map(([name, schema]) => (schema.safeParse(undefined).success ? code(name) : `**${code(name)}**`));
  return [code(tool.name), tool.services.join(', '), code(permission), inputs.join(', '), tool.description];
}

export const operationsReference = () =>
  [
    '## MCP tools',
    'All are at `/mcp`. Those marked kb are also at `/kb/mcp`, and those marked mc at `/mc/mcp`. Required inputs are bold.',
    table(['Tool', 'At', 'Needs', 'Inputs', 'Does'], operations.filter(({ tool }) => tool).map(toolRow)),
    '## REST and tRPC',
    'Routes are under `/api/v1`.',
    table(
      ['Route', 'tRPC', 'Needs', 'Does'],
      operations.map(({ route, path, permission, summary }) => [
        code(route),
        code(path),
        code(permission),
        summary,
      ]),
    ),
  ].join('\n\n');
