import { pdfOf } from '@/test/support/documents';
import { startMockEmbedder } from '@/test/support/embedder';
import { TestServer, unique } from '@/test/support/server';
import { expect, expectUsable, signInAs, test } from './fixtures';

test('repos of one name are told apart, and a write acts only on the one being viewed', async ({
  page,
  server,
}) => {
  const team = await server.tenant();
  const { slug: tenant } = team;
  const admin = await server.person({ tenant, role: 'admin' });
  const issued = await admin.trpc.tokens.create.mutate({ tenant, identity: 'scout', scopes: ['kb:write'] });
  const shared = await server.agent('neo-shared');
  const repoSlug = unique('notes');
  const pushAs = (caller, whose, envelope = {}) =>
    caller.push({ 'tides.md': `Tides, as ${whose} sees them.` }, { repoSlug, ...envelope });
  await pushAs(team, 'the team', { headRevision: 'one' });
  await pushAs(team, 'the team', { baseRevision: 'two', headRevision: 'three' });
  await pushAs(admin, 'the admin', { visibility: 'private' });
  await pushAs(server.as(issued.token), 'the scout', { visibility: 'private' });
  await pushAs(shared, 'everyone');
  await signInAs(page, admin);

  await page.goto(`/t/${tenant}/search?q=tides`);
  const hitOf = (whose) => page.getByRole('listitem').filter({ hasText: `as ${whose} sees` });
  await expect(hitOf('everyone')).toContainText('neo-shared');
  await expect(hitOf('the admin')).toContainText('Private');
  await expect(hitOf('the team')).not.toContainText(/Private|neo-shared/);

  await page.goto(`/t/${tenant}/repos`);
  await expect(page.getByRole('row', { name: 'Team' })).toContainText('Needs re-sync');
  await expectUsable(page, 'repos');
  for (const [name, reason] of [
    ['neo-shared', 'Repos of neo-shared are read-only.'],
    ['Private to scout', 'Only scout can change its private repo.'],
  ]) {
    await page.getByRole('link', { name: `${repoSlug} ${name}` }).click();
    await expect(page.getByRole('button', { name: 'Upload files' })).toHaveAccessibleDescription(reason);
    await expect(page.getByRole('button', { name: 'Delete repo' })).toHaveAccessibleDescription(reason);
    await page.goBack();
  }

  await page.getByRole('link', { name: `Private to ${admin.name}` }).click();
  await page.getByRole('button', { name: 'Actions for tides.md' }).click();
  await page.getByRole('menuitem', { name: 'Delete file' }).click();
  await page.getByRole('button', { name: 'Delete file' }).click();
  await expect(page.getByText('No files in this repo')).toBeVisible();
  await page.getByRole('button', { name: 'Upload files' }).click();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['Tides, dropped in.'], 'dropped.md'));
    return transfer;
  });
  await page.getByText('drop them here').dispatchEvent('drop', { dataTransfer });
  await page.getByRole('button', { name: 'Upload', exact: true }).click();
  await expect(page.getByText('1 of 1 file added or changed')).toBeVisible();
  const left = await admin.search('tides', { mode: 'keyword', repos: [repoSlug] });
  expect(left.map(({ visibility, content }) => `${visibility}: ${content}`).sort()).toEqual([
    'private: Tides, as the scout sees them.',
    'private: Tides, dropped in.',
    'team: Tides, as everyone sees them.',
    'team: Tides, as the team sees them.',
  ]);
  await shared.trpc.repos.remove.mutate({ repo: repoSlug, confirm: repoSlug });
});

test('a link to a line opens the page of chunks that holds it, and paging leads back', async ({
  page,
  server,
}) => {
  const agent = await server.tenant();
  const sections = Array.from({ length: 60 }, (_, at) => `# Stop ${at + 1}\n\nThe ferry calls here.\n\n`);
  await agent.push({ 'stops.md': sections.join('') }, { waitMs: 0 });
  await signInAs(page, await server.person({ tenant: agent.slug, role: 'writer' }));
  const browse = `/t/${agent.slug}/repos/browse?repo=repo`;

  await page.goto(`${browse}&file=stops.md&line=235`);
  const linked = page.getByRole('article').and(page.locator('[aria-current]'));
  await expect(linked).toContainText('# Stop 59');
  await expect(linked).toBeInViewport();
  await expect(page.getByText('Chunks 51–60 of 60')).toBeVisible();
  await page.getByRole('button', { name: 'Previous' }).click();
  await expect(page.getByText('Chunks 1–50 of 60')).toBeVisible();

  await page.goto(`${browse}&file=gone.md`);
  await expect(page.getByText('No such file')).toBeVisible();
  await page.goto(`/t/${agent.slug}/search?q=ferry&mode=keyword&repo=other`);
  await expect(page.getByText('No matches')).toBeVisible();
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await expect(page.getByText('20 passages')).toBeVisible();
});

test('search narrows by language, kind and path, and marks the words that matched', async ({
  page,
  server,
}) => {
  const agent = await server.tenant();
  await agent.push({
    'src/ferry.py': 'def moor_ferries(pier):\n    return pier.berths\n',
    'web/ferry.ts': 'export class Ferry {}\n',
    'docs/ferry.md': '# Mooring\n\nThe ferry calls here.\n',
  });
  await signInAs(page, await server.person({ tenant: agent.slug, role: 'reader' }));
  const links = page.getByRole('list', { name: 'Results' }).getByRole('link');

  await page.goto(`/t/${agent.slug}/search?q=ferry`);
  await expect(links).toHaveCount(3);
  await expectUsable(page, 'search-filters');
  await page.getByLabel('Language').selectOption('python');
  await expect(links).toHaveText([/src\/ferry.py/]);
  await expect(page.locator('mark')).toHaveText(['moor_ferries']);
  await page.getByLabel('Kind').selectOption('class');
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await page.getByLabel('Folder or file').fill('docs/');
  await page.keyboard.press('Enter');
  await expect(links).toHaveText([/docs\/ferry.md/]);
});

test('an uploaded PDF is found by its text, under its page', async ({ page, server }) => {
  const agent = await server.tenant();
  await signInAs(page, await server.person({ tenant: agent.slug, role: 'writer' }));
  await page.goto(`/t/${agent.slug}/repos`);
  await page.getByRole('button', { name: 'Upload files' }).first().click();
  await page.getByLabel('Repo', { exact: true }).fill('manuals');
  await page.locator('input[type=file]').setInputFiles({
    name: 'tides.pdf',
    mimeType: 'application/pdf',
    buffer: pdfOf(['Cover', 'Slack water']),
  });
  await page.getByRole('button', { name: 'Upload', exact: true }).click();
  await expect(page.getByText('1 of 1 file added or changed')).toBeVisible();
  expect(await agent.search('slack', { mode: 'keyword' })).toMatchObject([
    { sourcePath: 'tides.pdf', name: 'Page 2' },
  ]);
});

test('while embedding fails, pushes and search say so, and progress follows the recovery', async ({
  page,
}) => {
  const embedder = await startMockEmbedder();
  embedder.fault = () => 400;
  const server = await TestServer.start(embedder.settings);
  try {
    const agent = await server.tenant();
    await agent.push({ 'tides.md': 'High water at noon.' }, { waitMs: 0 });
    await signInAs(page, await server.person({ tenant: agent.slug, role: 'reader' }));

    await page.goto(`${server.url}/t/${agent.slug}/pushes`);
    await expect(page.getByRole('progressbar', { name: '1 chunk to embed' })).toBeVisible();
    await page.getByText('Show failures').click();
    await expect(page.getByText('repo: tides.md: The embedder answered 400.')).toBeVisible();
    await expect(page.getByRole('table')).not.toContainText('Completed');
    await expectUsable(page, 'pushes-stalled');

    await page.getByRole('link', { name: 'Search' }).click();
    await page.getByRole('searchbox').fill('water');
    await page.keyboard.press('Enter');
    await expect(page.getByText('These results are by keyword only.')).toBeVisible();
    await expect(page.getByRole('link', { name: 'tides.md' })).toBeVisible();

    await page.getByRole('link', { name: 'Pushes' }).click();
    await expect(page.getByRole('progressbar')).toBeVisible();
    embedder.fault = () => undefined;
    await agent.push({ 'tides.md': 'High water at noon.' });
    await expect(page.getByText('Indexing is up to date')).toBeVisible();
    await expect(page.getByRole('progressbar')).toHaveCount(0);
  } finally {
    await server.dispose();
    await embedder.close();
  }
});
