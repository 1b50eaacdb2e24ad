import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { codeOf } from '@/server/core/errors';
import { plainCommand } from './client';
import { note, print, progressBar, report } from './output';

// The server is a bundle of its own, so client commands start without loading it.
export const loadServer = () =>
  import('@/server/main').catch((error) => {
    const isAlone =
      codeOf(error) === 'ERR_MODULE_NOT_FOUND' && !existsSync(new URL('server.js', import.meta.url));
    throw isAlone
      ? new Error('This file is the client alone. Run this command from the installed server.')
      : error;
  });

type Server = Awaited<ReturnType<typeof loadServer>>;

/** After the drain, for closing the rest. A stalled Chroma or embedder can hold that up, and nothing is lost by leaving. */
const CLOSING_MS = 10_000;

function onStopRequest(stop: () => Promise<void>, drainMs: number, log: Server['log']) {
  let isStopping = false;
  const request = () => {
    // Not an order to hurry: one Ctrl-C arrives twice under npm.
    if (isStopping) return;
    isStopping = true;
    void stop().then(() => process.exit());
    setTimeout(() => {
      log.error('The stop took too long, and was cut short');
      process.exit(1);
    }, drainMs + CLOSING_MS);
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, request);
  // npm runs us through a shell, which passes no signal on when npm alone is stopped.
  const parent = process.ppid;
  if (process.env.npm_lifecycle_event === 'start')
    setInterval(() => process.ppid !== parent && request(), 500).unref();
}

async function serve(options: { json?: boolean }) {
  const { startServer, log } = await loadServer();
  const bar = progressBar('Fetching the embedding model', 'MB');
  const progress = (done: number, total: number) => {
    if (done === total) say(`Fetched the embedding model (${Math.ceil(total / 1e6)} MB).`);
    bar.update(done === total ? Math.ceil(total / 1e6) : Math.floor(done / 1e6), Math.ceil(total / 1e6));
  };
  const say = (line: string) => {
    bar.stop();
    if (process.stderr.isTTY) note(line);
    else log.warn(line);
  };
  function needsRecovery({ cause, recoveryUrl }: { cause: string; recoveryUrl: string }) {
    const advice = `${cause}, so Bulkhead will not start empty. Restore it with this one-time link:\n\n  ${recoveryUrl}\n\nOr stop this server and run: bulkhead restore --latest --yes`;
    print(options.json ? JSON.stringify({ cause, recoveryUrl }) : advice);
  }
  const { stop, drainMs, ...server } = await startServer(process.env, {
    progress,
    say,
    needsRecovery,
  });
  onStopRequest(stop, drainMs, log);
  const link = server.setupUrl
    ? [`Create the first operator with this one-time link:\n\n  ${server.setupUrl}\n`]
    : [];
  print(
    options.json
      ? JSON.stringify(server)
      : [`Bulkhead is ready at ${server.url}, with its data in ${server.home}.`, ...link].join('\n'),
  );
}

export function addHostCommands(program: Command) {
  plainCommand(program, 'serve', 'run the server; its settings come from the environment').action(serve);

  plainCommand(
    program,
    'recover-access [email]',
    'on the host: print a link that makes an operator, or that resets this person as one',
  ).action(async (email: string | undefined, options) => {
    const link = await (await loadServer()).recoverAccess(process.env, email);
    report(options, link, () => [`Open this one-time link within an hour:\n\n  ${link.url}\n`]);
  });

  plainCommand(
    program.command('secret').description("look after the server's secret"),
    'rotate',
    'on the host: replace the secret in the home, and retire the old one',
  ).action(async (options) => {
    const files = await (await loadServer()).rotateSecret(process.env);
    report(options, files, () => [
      `The new secret is in ${files.secretFile}. Restart the server: the old one counts until then.`,
      'Stored credentials are then resealed, and everyone signs in again.',
      `The old secret stays in ${files.retiredFile}, only to open the credentials in older backups.`,
    ]);
  });
}
