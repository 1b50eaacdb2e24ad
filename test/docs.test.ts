import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ALERT_RULE_IDS } from '@/server/core/alerts';
import { LIMITS } from '@/server/core/limits';
import { ERROR_CODES } from '@/server/core/push-report';
import { environmentSchema } from '@/server/core/settings';
import { operations } from '@/server/routers/root';
import { ROOT } from './support/server';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const inCode = (names) => names.map((name) => `\`${name}\``);
const stated = ([name, limit]) =>
  name.includes('Bytes') ? `${limit / 2 ** 20} MiB` : limit.toLocaleString('en');

test.each([
  ['settings.md', inCode(Object.keys(environmentSchema.shape))],
  [
    'limits.md',
    Object.entries(LIMITS)
      .filter(([name]) => !name.startsWith('parser'))
      .map(stated),
  ],
  ['pushing.md', inCode(ERROR_CODES)],
  ['alerts.md', inCode(ALERT_RULE_IDS)],
  ['api.md', inCode(operations.flatMap(({ tool }) => tool?.name ?? []))],
])('%s names all that the code has', (page, names) => {
  expect(names.filter((name) => !read(`docs/${page}`).includes(name))).toEqual([]);
});

test('links between the docs lead somewhere', () => {
  const pages = [
    'README.md',
    ...readdirSync(join(ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
