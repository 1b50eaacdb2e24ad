import { type ChildProcess, fork } from 'node:child_process';
import { workerFile } from '@/server/core/package-files';
import { type Answer, READER_LIFE_MS, type Request } from './protocol';
import type { Jobs } from './reader-worker';

/** The file is damaged, or passed a cap. */
export class Unreadable extends Error {}

let reader: { child: ChildProcess; askedAt: number } | undefined;

function retire() {
  reader?.child.kill('SIGKILL');
  reader = undefined;
}

function currentChild() {
  // An idle pool thread handles no events, so it may not have seen its reader end.
  if (reader && (!reader.child.connected || Date.now() - reader.askedAt > READER_LIFE_MS / 2)) retire();
  const child =
    reader?.child ??
    fork(workerFile('reader-child'), {
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // It gets none of the server's secrets.
      env: { NODE_ENV: 'production' },
      execArgv: [],
    }).on('error', () => {});
  reader = { child, askedAt: Date.now() };
  return child;
}

function ask(request: Request) {
  const child = currentChild();
  return new Promise<Answer | undefined>((resolve) => {
    const onLoss = () => settle(undefined);
    function settle(answer: Answer | undefined) {
      child.off('message', settle).off('close', onLoss).off('error', onLoss);
      // A library that has failed may have left its state in pieces.
      if (!answer || 'failure' in answer || answer.isSpent) retire();
      resolve(answer);
    }
    child.on('message', settle).on('close', onLoss).on('error', onLoss).send(request);
  });
}

/** Runs a parser on a tenant's file in a process of its own, under caps. One call at a time for each thread. */
export async function readCapped<Job extends keyof Jobs>(job: Job, ...inputs: Parameters<Jobs[Job]>) {
  // A reader that vanishes may have been ended from outside, so the file gets a second one.
  const answer = (await ask({ job, inputs })) ?? (await ask({ job, inputs }));
  if (!answer) throw new Error('the process that reads files ended');
  if ('failure' in answer) throw new Unreadable(answer.failure);
  return answer.result as Awaited<ReturnType<Jobs[Job]>>;
}
