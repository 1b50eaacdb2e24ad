import { parentPort } from 'node:worker_threads';
import { messageOf } from '@/server/core/errors';
import { outline } from '@/server/ingest/code/outline';
import { markdownSections } from '@/server/ingest/markdown';
import { docxText, htmlText, pdfPages } from './documents';
import type { Answer, Request } from './protocol';

const JOBS = { outline, markdownSections, htmlText, docxText, pdfPages };
export type Jobs = typeof JOBS;

parentPort?.on('message', async ({ job, inputs }: Request) => {
  const answer = (message: Answer) => parentPort?.postMessage(message);
  try {
    answer({ result: await Reflect.apply(JOBS[job as keyof Jobs], undefined, inputs) });
  } catch (error) {
    answer({ failure: messageOf(error).slice(0, 200) });
  }
});
