import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { codeOf } from '@/server/core/errors';
import { plainCommand } from './client';
import { note, progressBar, report } from './output';

// The server is a bundle of its own, so client commands start without loading it.
export const loadServer = () =>
  import('@/server/main').catch((error) => {
    const isAlone =
      codeOf(error) === 'ERR_MODULE_NOT_FOUND' && !existsSync(new URL('server.js', import.meta.url));
    throw isAlone
      ? new Error('This file is the client alone. Run this command from the installed server.')
      : error;
  });

function onStopRequest(stop: () => Promise<void>) {
  let isStopping = false;
  const request = () => {
    // Not an order to hurry: one Ctrl-C arrives twice under npm.
    if (isStopping) return;
    isStopping = true;
    void stop().then(() => process.exit());
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, request);
  // npm runs us through a shell, which passes no signal on when npm alone is stopped.
  const parent = process.ppid;
  if (process.env.npm_lifecycle_event === 'start')
    setInterval(() => process.ppid !== parent && request(), 500).unref();
}

async function serve(options: { json?: boolean }) {
  const bar = progressBar('Fetching the embedding model', 'MB');
  const progress = (done: number, total: number) => {
    if (done === total) note(`Fetched the embedding model (${Math.ceil(total / 1e6)} MB).`);
    bar.update(done === total ? Math.ceil(total / 1e6) : Math.floor(done / 1e6), Math.ceil(total / 1e6));
  };
  const say = (line: string) => {
    bar.stop();
    note(line);
  };
  function needsRecovery({ cause, recoveryUrl }: { cause: string; recoveryUrl: string }) {
    const advice = `${cause}, so Bulkhead will not start empty. Restore it with this one-time link:\n\n  ${recoveryUrl}\n\nOr stop this server and run: bulkhead restore --latest --yes`;
    console.log(options.json ? JSON.stringify({ cause, recoveryUrl }) : advice);
  }
  const { stop, ...server } = await (await loadServer()).startServer(process.env, {
    progress,
    say,
    needsRecovery,
  });
  onStopRequest(stop);
  const link = server.setupUrl
    ? [`Create the first operator with this one-time link:\n\n  ${server.setupUrl}\n`]
    : [];
  console.log(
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
}
