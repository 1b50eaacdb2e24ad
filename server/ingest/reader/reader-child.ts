// Watches the thread that reads files. A thread's own limits cover neither buffers nor WASM; a process's size does.
import { Worker } from 'node:worker_threads';
import { messageOf } from '@/server/core/errors';
import { workerFile } from '@/server/core/package-files';
import { type Answer, CAPS, READER_LIFE_MS } from './protocol';

const WATCH_MS = 25;

const memoryMiB = () => process.memoryUsage.rss() / 2 ** 20;
/** `process.exit` would wait for a thread that is stuck in native code. */
const die = () => process.kill(process.pid, 'SIGKILL');

const worker = new Worker(workerFile('reader-worker'));
const life = setTimeout(die, READER_LIFE_MS);
let watch: NodeJS.Timeout | undefined;

function giveUp(failure: string) {
  clearInterval(watch);
  process.send?.({ failure } satisfies Answer, die);
}

process.on('disconnect', die).on('message', (request) => {
  const before = process.cpuUsage();
  life.refresh();
  watch = setInterval(() => {
    const { user, system } = process.cpuUsage(before);
    if (memoryMiB() > CAPS.memoryMiB) giveUp(`it needs more than ${CAPS.memoryMiB} MiB of memory`);
    else if (user + system > CAPS.cpuSeconds * 1e6) giveUp(`it takes more than ${CAPS.cpuSeconds} s`);
  }, WATCH_MS);
  worker.postMessage(request);
});

worker
  .on('error', (error) => giveUp(messageOf(error)))
  .on('message', (answer: Answer) => {
    clearInterval(watch);
    process.send?.({ ...answer, isSpent: memoryMiB() > CAPS.memoryMiB / 2 });
  });
