import { parseArgs } from 'node:util';
import warmCache from '@/test/support/warm-cache';
import { benchBackups } from './backups';
import { benchDoors } from './doors';
import { benchIngest } from './ingest';
import { benchLists } from './lists';
import { benchParsers } from './parsers';
import { benchReplicas } from './replicas';
import { benchSearch } from './search';
import { benchTenants } from './tenants';

const PARTS = {
  search: benchSearch,
  ingest: benchIngest,
  doors: benchDoors,
  tenants: benchTenants,
  replicas: benchReplicas,
  lists: benchLists,
  backups: benchBackups,
  parsers: benchParsers,
};

const flag = { type: 'boolean' };
const { values: options, positionals } = parseArgs({
  options: { quick: flag, json: flag, chroma: { type: 'string' } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !(name in PARTS));
if (unknown) {
  console.error(
    `There is no part named ${unknown}. Usage: npm run bench -- [--quick] [--json] [--chroma COMMAND] [${Object.keys(PARTS).join(' ')}]`,
  );
  process.exit(1);
}

// The first start fetches the model, whose tokenizer cuts the workload.
await warmCache();
const usualParts = options.quick ? ['search', 'ingest'] : Object.keys(PARTS);
const figures = {};
for (const name of positionals.length > 0 ? positionals : usualParts) {
  const closers = [];
  try {
    Object.assign(figures, await PARTS[name](options, (close) => closers.unshift(close)));
  } finally {
    for (const close of closers) await close();
  }
}

if (options.json) {
  console.log(JSON.stringify(figures, null, 2));
} else {
  for (const [name, figure] of Object.entries(figures)) {
    console.log(typeof figure === 'object' ? `\n${name}:` : `${name}: ${figure}`);
    if (typeof figure === 'object') console.table(figure);
  }
}
