import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { describeFault, readHeads } from '@/server/core/audit-heads';
import { counted } from '@/server/core/counted';
import { decodeText } from '@/server/core/text';
import { type Client, type ClientOptions, clientCommand, connect, tenantCommand, tenantOf } from './client';
import { inert, note, report, styled } from './output';

/** Null for all chains, which is what an operator or auditor gets unless they name a tenant. */
async function chainOf(client: Client, options: ClientOptions) {
  return !options.tenant && (await client.me.query()).deploymentRole ? null : tenantOf(client, options);
}

function addAuditCommands(command: Command) {
  tenantCommand(command, 'verify', 'check the hash chains, and name the first altered or missing row of each')
    .option(
      '--heads <file>',
      'also check against heads saved earlier, which shows a cut-off or rewritten chain',
    )
    .action(async (options) => {
      const heads = options.heads ? readHeads(decodeText(await readFile(options.heads))) : [];
      const client = connect(options);
      const tenant = await chainOf(client, options);
      const result = await (tenant
        ? client.tenantAudit.verify.query({ tenant, heads })
        : client.audit.verify.query({ heads }));
      const intact = `${counted(result.rows, 'row')} in ${counted(result.chains, 'chain')}: all intact.`;
      report(options, result, () =>
        result.ok ? [intact] : result.faults.map((fault) => inert(describeFault(fault))),
      );
      if (!result.ok) process.exitCode = 1;
    });

  tenantCommand(command, 'heads', 'print the chain heads as JSON, to keep somewhere else').action(
    async (options) => {
      const client = connect(options);
      const tenant = await chainOf(client, options);
      report(
        { json: true },
        await (tenant ? client.tenantAudit.heads.query({ tenant }) : client.audit.heads.query()),
        () => [],
      );
    },
  );
}

export function addCheckCommands(program: Command) {
  addAuditCommands(program.command('audit').description('verify the audit log'));

  clientCommand(
    program,
    'verify',
    'prove isolation on the live deployment, with two throw-away tenants',
  ).action(async (options) => {
    const client = connect(options);
    if (process.stderr.isTTY) note('Checking…');
    const result = await client.deployment.checkIsolation.mutate();
    report(options, result, () =>
      result.checks.map(
        ({ ok, promise, name, detail }) =>
          `${ok ? styled('green', 'pass') : styled('red', 'FAIL')}  ${promise}: ${name}\n      ${styled('dim', detail)}`,
      ),
    );
    if (!result.ok) process.exitCode = 1;
  });

  clientCommand(program, 'demo', 'add two sample tenants with content and a spoof attempt')
    .option('--remove', 'delete them again')
    .action(async (options) => {
      const { deployment } = connect(options);
      if (options.remove) {
        const result = await deployment.removeSamples.mutate();
        return report(options, result, () => [`Removed ${counted(result.removed.length, 'sample tenant')}.`]);
      }
      const result = await deployment.addSamples.mutate();
      report(options, result, () => [
        ...result.tenants.map(
          ({ slug, chunks, token, question }) =>
            `${slug} holds ${counted(chunks, 'chunk')}. Try:\n  BULKHEAD_TOKEN=${token} bulkhead search "${question}"\n`,
        ),
        'The second tried to write as the first: see the spoof log. "bulkhead demo --remove" deletes both.',
      ]);
    });
}
