import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { program } from '@/cli/program';
import { ALERT_RULES } from '@/server/core/alerts';
import { LIMITS } from '@/server/core/limits';
import { registry } from '@/server/core/metrics';
import { ERROR_CODES, WARNING_CODES } from '@/server/core/push-report';
import { environmentSchema } from '@/server/core/settings';
import { operations } from '@/server/routers/root';
import { LIMIT_ROWS } from './manual/limit-rows';
import { anchorsOf, codeIn, linksOf, PAGES, read, rowsOf } from './manual/markdown';
import { cliReference, operationsReference } from './manual/reference';
import { ROOT } from './support/server';

const GENERATED =
  '<!-- The rest is generated from the code by: npx vitest run test/docs.test.ts --update -->';

test.each([
  ['docs/cli.md', cliReference],
  ['docs/operations.md', operationsReference],
])('%s is as the code gives it', async (page, generate) => {
  const [introduction] = read(page).split(GENERATED);
  await expect(`${introduction}${GENERATED}\n\n${generate()}\n`).toMatchFileSnapshot(join(ROOT, page));
});

describe('a table has what the code has, and no more', () => {
  const namesIn = (page, title) => new Set(rowsOf(page, title).flatMap(([names]) => codeIn(names)));

  test.each([
    ['docs/settings.md', 'Setting', [...Object.keys(environmentSchema.shape), 'BULKHEAD_TOKEN']],
    ['docs/pushing.md', 'Code', ERROR_CODES],
    ['docs/pushing.md', 'Warning', WARNING_CODES],
    ['docs/alerts.md', 'Alert', Object.keys(ALERT_RULES)],
    ['docs/operating.md', 'Metric', registry.getMetricsAsArray().map(({ name }) => name)],
    ['docs/operations.md', 'Permission', operations.map(({ permission }) => permission)],
  ])('%s: %s', (page, title, names) => {
    expect(namesIn(page, title)).toEqual(new Set(names));
  });

  test("settings' defaults", () => {
    const { BULKHEAD_HOME, BULKHEAD_CACHE, ...defaults } = environmentSchema.parse({});
    const rows = rowsOf('docs/settings.md', 'Setting');
    for (const [name, value] of Object.entries(defaults).filter(([, value]) => String(value))) {
      const [names, stated] = rows.find(([names]) => codeIn(names).includes(name));
      expect.soft(codeIn(stated)[codeIn(names).indexOf(name)], name).toBe(String(value));
    }
  });

  test("alerts' severities", () => {
    for (const [names, severity] of rowsOf('docs/alerts.md', 'Alert'))
      for (const name of codeIn(names)) expect.soft(severity, name).toBe(ALERT_RULES[name].severity);
  });

  test('limits', () => {
    const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000 };
    const amountsIn = (text) =>
      [...text.matchAll(/(\d[\d,]*)(?: (KiB|MiB|s)\b)?/g)].map(
        ([, digits, unit]) => Number(digits.replaceAll(',', '')) * (UNITS[unit] ?? 1),
      );
    const rows = ['docs/limits.md', 'docs/parsers.md'].flatMap((page) => rowsOf(page, 'What'));
    for (const [name, limit] of Object.entries(LIMITS)) {
      const row = rows.find(([what]) => what.startsWith(LIMIT_ROWS[name]));
      expect.soft(amountsIn(row?.[1] ?? ''), `${name}, by test/manual/limit-rows.ts`).toContain(limit);
    }
  });
});

describe('every page', () => {
  const faultsIn = (find) => PAGES.flatMap((page) => find(page).map((fault) => `${page}: ${fault}`));
  const mentions = (page, pattern) => codeIn(read(page)).flatMap((line) => line.match(pattern) ?? []);

  test('links to files and headings that exist', () => {
    function isBroken(page, link) {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    }
    expect(
      faultsIn((page) => linksOf(page).filter((link) => !URL.canParse(link) && isBroken(page, link))),
    ).toEqual([]);
  });

  test('gives commands and options that exist', () => {
    function isKnown(line) {
      const words = line.split(' ').slice(1);
      let command = program;
      while (command?.commands.length > 0 && words.length > 0) {
        const word = words.shift();
        command = command.commands.find((child) => child.name() === word);
      }
      const flags = words.filter((word) => word.startsWith('--'));
      return command && flags.every((flag) => command.options.some(({ long }) => long === flag));
    }
    const COMMAND = /(?<=^|\$\(|^\w+=\S+ )bulkhead [a-z][^#>)]*/g;
    expect(faultsIn((page) => mentions(page, COMMAND).filter((line) => !isKnown(line)))).toEqual([]);
  });

  test('gives routes that exist', () => {
    const routes = operations.map(({ route }) => route.replace(' ', ' /api/v1'));
    expect(
      faultsIn((page) => mentions(page, /^[A-Z]+ \/api\/v1\S+/g).filter((route) => !routes.includes(route))),
    ).toEqual([]);
  });
});
