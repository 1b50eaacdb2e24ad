import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@/test/support/server';
import { expect, expectUsable, signInAs, test } from './fixtures';

const CODE_BASES = [
  {
    name: 'Commander',
    repo: 'commander',
    folder: 'node_modules/commander',
    parts: ['lib'],
    answers: {
      'suggest a similar command when the user makes a typo': 'lib/suggestSimilar.js',
      'how is help text wrapped to the width of the terminal': 'lib/help.js',
    },
  },
  {
    name: 'Bulkhead server',
    repo: 'bulkhead/server',
    folder: 'server',
    parts: ['auth', 'core'],
    answers: {
      'how are passwords hashed': 'auth/passwords.ts',
      'how do we tell that a file is binary': 'core/text.ts',
    },
  },
];

const BEST = 5;

async function ask(page, question) {
  await page.getByRole('searchbox').fill(question);
  const answered = page.waitForResponse(/\/trpc\/search/);
  await page.keyboard.press('Enter');
  await answered;
  const links = page.getByRole('list', { name: 'Results' }).getByRole('link');
  await expect(links).toHaveCount(20);
  return (await links.allInnerTexts()).map((text) => text.replace(/\sLines? .*$/, ''));
}

test("two tenants push real code, and each finds its own files and never the other's", async ({
  page,
  server,
}) => {
  const questions = CODE_BASES.flatMap(({ answers }) => Object.keys(answers));
  const tenants = await Promise.all(
    CODE_BASES.map(async (codeBase) => {
      const agent = await server.tenant({ name: codeBase.name });
      const copy = join(server.home, 'checkouts', agent.slug);
      for (const part of codeBase.parts)
        cpSync(join(ROOT, codeBase.folder, part), join(copy, part), { recursive: true });
      const pushed = await server.cli(agent, ['push', copy, '--repo', codeBase.repo, '--json']);
      expect(pushed.json()).toMatchObject({ errors: [], pending: 0 });
      return { ...codeBase, slug: agent.slug };
    }),
  );

  for (const { slug, folder, answers } of tenants) {
    const foreign = CODE_BASES.find((other) => other.folder !== folder);
    await signInAs(page, await server.person({ tenant: slug, role: 'reader' }));
    await page.goto(`/t/${slug}/search`);
    for (const question of questions) {
      const paths = await ask(page, question);
      expect(
        paths.filter((path) => existsSync(join(ROOT, foreign.folder, path))),
        question,
      ).toEqual([]);
      if (question in answers) expect(paths.slice(0, BEST), question).toContain(answers[question]);
    }
  }

  await expectUsable(page, 'search');
  await page.getByRole('link', { name: 'core/text.ts' }).first().click();
  await expect(page.getByRole('article').filter({ hasText: 'function looksBinary' })).toBeVisible();
  await expectUsable(page, 'file');
  await page.getByRole('navigation', { name: 'Path' }).getByRole('link', { name: 'core' }).click();
  await expect(page.getByRole('table').getByRole('link', { name: 'text.ts', exact: true })).toBeVisible();
  await expectUsable(page, 'folder');
  await page.getByRole('link', { name: 'Pushes' }).click();
  await expect(page.getByRole('row', { name: 'bulkhead/server' })).toContainText('Completed');
  await expectUsable(page, 'pushes');
});
