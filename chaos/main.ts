import { spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { say } from '@/bench/measure';
import { SYSTEM_PATH } from '@/test/support/engines';
import { campaign } from './campaign';
import { canHaveOwnMounts, hasOwnMounts, rerunWithOwnMounts } from './disks';
import { embedded } from './embedded';
import { plantViolations } from './plants';
import { replicas } from './replicas';

const PARTS = {
  oracles: { needs: ['weed'], run: plantViolations },
  embedded: { needs: ['weed'], run: (terms, place) => campaign(embedded, terms, place) },
  replicas: {
    needs: ['weed', 'initdb', 'postgres', 'chroma'],
    run: (terms, place) => campaign(replicas, terms, place),
  },
};
const USAGE = `Usage: npm run chaos -- [--short] [--json] [--seed N] [--tenants N] [--faults N] [--operations N] [--minutes N] [--no-mounts] [${Object.keys(PARTS).join(' ')}]`;
const SIZES = {
  full: { tenants: 50, faults: 200, operations: 100_000 },
  short: { tenants: 20, faults: 10, operations: 1500 },
};

function refuse(message) {
  say(message);
  process.exit(2);
}

function readArguments() {
  const [flag, text] = [{ type: 'boolean' }, { type: 'string' }];
  const options = {
    short: flag,
    json: flag,
    'no-mounts': flag,
    seed: text,
    minutes: text,
    tenants: text,
    faults: text,
    operations: text,
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const terms = { seed: 1, minutes: undefined, ...SIZES[values.short ? 'short' : 'full'] };
    for (const name of Object.keys(terms).filter((name) => name in values)) {
      if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} must be a whole number from 1.`);
      terms[name] = Number(values[name]);
    }
    const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
    if (unknown) throw new Error(`There is no part named ${unknown}.`);
    return { values, terms, parts: positionals.length > 0 ? positionals : Object.keys(PARTS) };
  } catch (error) {
    refuse(`${error.message}\n${USAGE}`);
  }
}

const closers = [];
async function closeAll() {
  while (closers.length > 0) await Promise.resolve().then(closers.pop()).catch(say);
}

async function runPart(name, terms) {
  const [folder, logs] = ['data', 'logs'].map((what) =>
    mkdtempSync(join(tmpdir(), `bulkhead-chaos-${what}-`)),
  );
  // PostgreSQL may run as another user.
  chmodSync(folder, 0o711);
  closers.push(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  say(`${name}, seed ${terms.seed}. The logs are in ${logs}, and stay if anything is wrong.`);
  const figures = await PARTS[name]
    .run(terms, { folder, logs, cleanUp: (close) => closers.push(close) })
    .finally(closeAll);
  if (figures.violations.length === 0) rmSync(logs, { recursive: true });
  return figures;
}

function print(name, { violations, ...figures }) {
  console.log(`\n${name}`);
  for (const [what, figure] of Object.entries(figures)) {
    console.log(typeof figure === 'object' ? `\n${what}:` : `${what}: ${figure}`);
    if (typeof figure === 'object') console.table(figure);
  }
  console.log(violations.join('\n') || 'No violations.');
}

const { values, terms, parts } = readArguments();
if (process.platform !== 'linux') refuse('The fault campaign needs Linux.');
process.env.PATH = SYSTEM_PATH;
for (const program of parts.flatMap((name) => PARTS[name].needs))
  if (spawnSync(program, ['--version']).error)
    refuse(`The fault campaign needs ${program} on the PATH. See docs/faults.md.`);
if (!hasOwnMounts && !values['no-mounts']) {
  if (canHaveOwnMounts())
    process.exit(await rerunWithOwnMounts(fileURLToPath(import.meta.url), process.argv.slice(2)));
  say('This machine refuses a mount namespace, so a file-size limit stands in for a full disk.');
}

let isAborting = false;
for (const event of ['SIGINT', 'SIGTERM', 'uncaughtException']) {
  process.on(event, (cause) => {
    if (isAborting) return;
    isAborting = true;
    say(cause);
    void closeAll().then(() => process.exit(2));
  });
}

const report = { seed: terms.seed, fullDisk: hasOwnMounts ? 'ENOSPC' : 'file-size limit' };
for (const name of parts) report[name] = await runPart(name, terms);
if (values.json) console.log(JSON.stringify(report, null, 2));
else for (const name of parts) print(name, report[name]);
const isClean = parts.every((name) => report[name].violations.length === 0);
// A run that failed may have left callers waiting.
process.stdout.write('', () => process.exit(isClean ? 0 : 1));
