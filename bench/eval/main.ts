import { realpathSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Command } from 'commander';
import { note, report, table } from '@/cli/output';
import { messageOf } from '@/server/core/errors';
import { sha256 } from '@/server/core/ids';
import { scratchFolder } from '@/test/support/server';
import { measureNames } from './names';
import { measureRelevance } from './relevance';

const MEASURES = {
  relevance: {
    run: measureRelevance,
    columns: ['nDCG@10', 'MRR@10', 'MEDIAN MS'],
    cells: ({ ndcg, mrr, medianMs }) => [ndcg.toFixed(3), mrr.toFixed(3), medianMs.toFixed(1)],
  },
  names: {
    run: measureNames,
    columns: ['DEFINITION FIRST'],
    cells: ({ first }) => [`${(first * 100).toFixed(1)}%`],
  },
};

const program = new Command('npm run eval --')
  .description('Measures search through the API of a server that it starts.')
  .argument('<folder...>', 'folders with corpus.jsonl, queries.jsonl and qrels/test.tsv')
  .option('--names', "take the folders as source trees, and search for their functions' names")
  .option('--keep <folder>', "keep the servers' data here, so that the next run embeds only what changed")
  .option('--model <folder>', 'use this ONNX model instead of the default one')
  .option('--json', 'print JSON')
  .parse();
const options = program.opts();
const { run, columns, cells } = MEASURES[options.names ? 'names' : 'relevance'];
// npm runs scripts in the package's folder, not the caller's.
const fromCaller = (path: string) => resolve(process.env.INIT_CWD ?? '', path);
const homes = options.keep ? fromCaller(options.keep) : scratchFolder();
const model = options.model && { BULKHEAD_EMBED_MODEL: fromCaller(options.model) };

try {
  const sets = [];
  for (const folder of program.args.map((path) => realpathSync(fromCaller(path)))) {
    const name = basename(folder);
    sets.push({
      name,
      ...(await run(folder, {
        BULKHEAD_HOME: join(homes, `${name}-${sha256(folder).slice(0, 8)}`),
        ...model,
      })),
    });
  }
  const rows = sets.flatMap(({ name, documents, queries, modes }) =>
    Object.entries(modes).map(([mode, figures]) => [name, documents, queries, mode, ...cells(figures)]),
  );
  report(options, { sets }, () => table(['SET', 'DOCUMENTS', 'QUERIES', 'MODE', ...columns], rows));
} catch (error) {
  note(messageOf(error));
  process.exitCode = 1;
} finally {
  if (!options.keep) rmSync(homes, { recursive: true, force: true, maxRetries: 5 });
}
