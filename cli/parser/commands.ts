import type { Command } from 'commander';
import { allPages, clientCommand, connect, plainCommand, tenantCommand, tenantOf } from '@/cli/client';
import { inert, report, table } from '@/cli/output';
import { readPackage } from '@/server/parsers/package-folder';
import { makeKeyPair, readSignature, signPackage } from './signing';
import { writeTemplate } from './template';

export function addParserCommands(program: Command) {
  const parser = program.command('parser').description('write, test, sign and submit parsers');

  plainCommand(parser, 'init [dir]', 'start a parser that works as it is (default: in this folder)')
    .option('--id <id>', "the parser's id (default: the folder's name)")
    .action((folder = '.', options) => {
      const made = writeTemplate(folder, options.id);
      report(options, made, () =>
        [...made.files.map((file) => `Wrote ${file}`), `Try it: bulkhead parser test ${folder}`].map(inert),
      );
    });

  plainCommand(
    parser,
    'test [dir] [files...]',
    "run a parser in the server's sandbox, here, on its samples or on these files",
  ).action(
    // Loaded on demand, so that other commands do not wait for the engine to be decoded.
    async (folder = '.', files, options) => (await import('./try-out')).tryOut(folder, files, options),
  );

  plainCommand(
    parser,
    'keygen [name]',
    'make a signing key, as NAME.key and NAME.pub (default: publisher)',
  ).action((name = 'publisher', options) => {
    const made = makeKeyPair(name);
    report(options, made, () => [
      `Made the key ${made.keyId}.`,
      inert(`Keep ${made.privateKeyFile} secret, and give ${made.publicKeyFile} to the operator.`),
    ]);
  });

  plainCommand(parser, 'sign [dir]', "sign a parser's bundle and manifest")
    .requiredOption('--key <file>', 'the private key')
    .action((folder = '.', options) => {
      const signed = signPackage(folder, options.key);
      report(options, signed, () => [inert(`Signed ${signed.digest} into ${signed.file}.`)]);
    });

  tenantCommand(
    parser,
    'submit [dir]',
    'send a parser and its samples for review; a trusted signature needs none',
  )
    .option('--unsigned', 'leave its signature out, and ask for a review')
    .action(async (folder = '.', options) => {
      const submission = {
        ...readPackage(folder),
        signature: options.unsigned ? undefined : readSignature(folder),
      };
      const client = connect(options);
      const sent = await client.tenantParsers.submit.mutate({
        tenant: await tenantOf(client, options),
        ...submission,
      });
      const state = sent.status === 'approved' ? 'is in use' : "waits for an operator's review";
      report(options, sent, () => [
        `${sent.parserId} ${sent.version} ${state}. Its digest is ${sent.digest}.`,
      ]);
    });

  tenantCommand(
    parser,
    'list',
    "list a tenant's parsers, with each one's status and the reason for it",
  ).action(async (options) => {
    const client = connect(options);
    const tenant = await tenantOf(client, options);
    const items = await allPages((cursor) => client.tenantParsers.list.query({ tenant, cursor }));
    report(options, { items }, () =>
      table(
        ['PARSER', 'VERSION', 'ORIGIN', 'STATUS', 'DIGEST', 'REASON'],
        items.map(({ parserId, version, origin, status, digest, reason, pauses: [pause] }) => [
          parserId,
          version,
          origin,
          pause ? 'paused' : status,
          digest.slice(0, 12),
          pause?.cause ?? reason ?? '',
        ]),
      ),
    );
  });

  clientCommand(parser, 'install [dir]', 'install a parser for every tenant (operators only)').action(
    async (folder = '.', options) => {
      const installed = await connect(options).parsers.install.mutate(readPackage(folder));
      report(options, installed, () => [
        `${installed.parserId} ${installed.version} is installed. Its digest is ${installed.digest}.`,
      ]);
    },
  );
}
