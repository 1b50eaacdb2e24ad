// The process that runs Chroma. Arguments: the native binding, then Chroma's config file.
import { createRequire } from 'node:module';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

if (isMainThread) {
  // Chroma's entry point never returns, so it gets a thread, and this one can watch the parent.
  // The pipe closes however the parent ends, `kill -9` included.
  const die = () => process.kill(process.pid, 'SIGKILL');
  process.stdin.on('close', die).resume();
  new Worker(new URL(import.meta.url), { workerData: process.argv.slice(2) }).on('exit', die);
} else {
  const [binding, configFile] = workerData;
  createRequire(import.meta.url)(binding).cli(['chroma', 'run', configFile]);
}
