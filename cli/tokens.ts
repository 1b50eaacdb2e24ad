import type { Command, OptionValues } from 'commander';
import { TOKEN_SCOPES } from '@/server/core/access';
import type { Outputs } from '@/server/routers/root';
import { expiry, orNull, repeated, wholeNumber } from './arguments';
import { allPages, clientCommand, connect, tenantCommand, tenantOf } from './client';
import { inert, note, report, table } from './output';

const EXPIRES = ['--expires <when>', '90d, 12h, a date, or never (default: a year)', expiry] as const;

/** The secret alone goes to standard output, so that a script can capture it. */
function showSecret(options: OptionValues, issued: Outputs['tokens']['create']) {
  if (!options.json)
    note(
      `${issued.id} for ${issued.identity.name}, expiring ${issued.expiresAt ?? 'never'}. It is shown only this once:`,
    );
  report(options, issued, () => [issued.token]);
}

function stateOf({ revokedAt, expiresAt }: Outputs['tokens']['revoke']) {
  if (revokedAt) return 'revoked';
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? 'expired' : 'active';
}

export function addTokenCommands(program: Command) {
  const command = program
    .command('token')
    .description("manage a tenant's tokens, with an operator's or an admin's token");

  tenantCommand(
    command,
    'create <identity>',
    'issue a token to the agent of that name, which is made if it is new',
  )
    .option(
      '--scopes <list>',
      `any of ${TOKEN_SCOPES.join(',')}`,
      'kb:read,kb:write,memory:read,memory:write',
    )
    .option('--repo <slug>', 'limit it to this repo; may be repeated', repeated)
    .option('--private', 'let it write private content only')
    .option(...EXPIRES)
    .action(async (identity: string, options) => {
      const client = connect(options);
      const issued = await client.tokens.create.mutate({
        tenant: await tenantOf(client, options),
        identity,
        scopes: options.scopes.split(/[,\s]+/),
        repos: options.repo,
        visibility: options.private ? 'private' : 'team',
        expiresAt: orNull(options.expires),
      });
      showSecret(options, issued);
    });

  tenantCommand(command, 'list', 'list tokens').action(async (options) => {
    const client = connect(options);
    const tenant = await tenantOf(client, options);
    const items = await allPages((cursor) => client.tokens.list.query({ tenant, cursor, limit: 200 }));
    const rows = items.map((token) => [
      token.id,
      token.identity.name,
      token.scopes.join(','),
      stateOf(token),
      token.expiresAt ?? 'never',
      token.lastUsedAt ?? 'never',
    ]);
    report(options, { items }, () =>
      table(['ID', 'IDENTITY', 'SCOPES', 'STATE', 'EXPIRES', 'LAST USED'], rows),
    );
  });

  tenantCommand(command, 'rotate <id>', 'replace a token; the old one works on for a while')
    .option('--overlap <minutes>', 'how long the old token keeps working', wholeNumber, 60)
    .option(...EXPIRES)
    .action(async (id: string, options) => {
      const client = connect(options);
      const terms = { overlapMinutes: options.overlap, expiresAt: orNull(options.expires) };
      showSecret(
        options,
        await client.tokens.rotate.mutate({ tenant: await tenantOf(client, options), id, ...terms }),
      );
    });

  tenantCommand(command, 'revoke <id>', 'revoke a token, from the next request on').action(
    async (id: string, options) => {
      const client = connect(options);
      const token = await client.tokens.revoke.mutate({ tenant: await tenantOf(client, options), id });
      report(options, token, () => [`Revoked ${token.id} of ${inert(token.identity.name)}.`]);
    },
  );

  clientCommand(program, 'whoami', 'show who the token is').action(async (options) => {
    const me = await connect(options).me.query();
    const standing =
      me.deploymentRole ??
      `in ${me.token?.tenantId ?? 'no tenant'}, with ${me.token?.scopes.join(', ') ?? 'its roles'}`;
    report(options, me, () => [inert(`${me.name} (${me.kind}), ${standing}`)]);
  });
}
