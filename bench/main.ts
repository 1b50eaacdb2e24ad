import { parseArgs } from 'node:util';
import { benchBackups } from './backups';
import { benchLists } from './lists';
import { benchParsers } from './parsers';

const PARTS = { lists: benchLists, backups: benchBackups, parsers: benchParsers };

const flag = { type: 'boolean' };
const { values: options, positionals } = parseArgs({
  options: { quick: flag, json: flag },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !(name in PARTS));
if (unknown) {
  console.error(
    `There is no part named ${unknown}. Usage: npm run bench -- [--quick] [--json] [${Object.keys(PARTS).join(' ')}]`,
  );
  process.exit(1);
}

const figures = {};
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS))
  Object.assign(figures, await PARTS[name](options));

if (options.json) {
  console.log(JSON.stringify(figures, null, 2));
} else {
  for (const [name, figure] of Object.entries(figures)) {
    console.log(typeof figure === 'object' ? `\n${name}:` : `${name}: ${figure}`);
    if (typeof figure === 'object') console.table(figure);
  }
}
