import { expect, expectUsable, MARKUP, signInAs, test } from './fixtures';

async function asReader(page, server) {
  const { slug } = await server.tenant();
  await signInAs(page, await server.person({ tenant: slug, role: 'reader' }));
  return slug;
}

test('a reader searches and browses, is told why they cannot write, and sees markup as text', async ({
  page,
  server,
}) => {
  const slug = await asReader(page, server);
  const agent = await server.agent(slug, { identity: `${MARKUP} agent` });
  const [repoSlug, path] = [`${MARKUP} repo`, `${MARKUP}/${MARKUP}.md`];
  const skipped = [{ sourcePath: `${MARKUP}.png`, reason: MARKUP }];
  await agent.push(
    { [path]: `# ${MARKUP}\n\nLifeboats are checked weekly. ${MARKUP}` },
    { repoSlug, skipped },
  );

  await page.goto(`/t/${slug}`);
  await expect(page.getByRole('table', { name: 'Repos' })).toContainText(repoSlug);
  await expect(page.getByRole('table', { name: 'Pushes' })).toContainText(`${MARKUP} agent`);
  await expectUsable(page, 'home-reader');
  await page.getByRole('searchbox').fill('lifeboats');
  await page.keyboard.press('Enter');
  const hit = page.getByRole('list', { name: 'Results' }).getByRole('listitem').first();
  await expect(hit).toContainText(`weekly. ${MARKUP}`);
  await expect(hit.getByRole('mark')).toHaveText(['Lifeboats']);
  await hit.getByRole('link', { name: path }).click();
  await expect(page.getByRole('article')).toContainText(`weekly. ${MARKUP}`);
  await expect(page.getByRole('article').getByRole('definition')).toHaveText([
    slug,
    repoSlug,
    'team',
    `${MARKUP} agent`,
  ]);

  for (const name of ['Delete file', 'Delete repo', 'Upload files']) {
    await expect(page.getByRole('button', { name })).toBeDisabled();
    await expect(page.getByRole('button', { name })).toHaveAccessibleDescription(
      'This needs the writer role.',
    );
  }
  await page
    .getByRole('navigation', { name: 'Path' })
    .getByRole('link', { name: MARKUP, exact: true })
    .click();
  await expect(page.getByRole('table').getByRole('link')).toHaveText([`${MARKUP}.md`]);
  await page.getByRole('navigation', { name: 'Breadcrumb' }).getByRole('link').click();
  await page.getByRole('button', { name: `Actions for ${repoSlug}` }).click();
  await expect(page.getByRole('menuitem', { name: 'Delete repo' })).toContainText(
    'This needs the writer role.',
  );

  await page.goto(`/t/${slug}/pushes`);
  await page.getByRole('button', { name: repoSlug }).click();
  await expect(page.getByRole('dialog')).toContainText(`${MARKUP}.png was skipped: ${MARKUP}`);

  for (const adminPage of ['tokens', 'members']) {
    await page.goto(`/t/${slug}/${adminPage}`);
    await expect(page.getByText('Only an admin of this tenant can do this.')).toBeVisible();
  }
});

test('the Connect page fills in the server, the tenant and a quoted repo name', async ({ page, server }) => {
  const slug = await asReader(page, server);
  const open = (name) => page.getByRole('navigation', { name: 'Guides' }).getByRole('link', { name }).click();
  const snippet = (text) => page.getByRole('code').filter({ hasText: text });

  await page.goto(`/t/${slug}/connect`);
  await expect(page.getByRole('button', { name: 'Make an agent token' })).toHaveAccessibleDescription(
    /Only an admin/,
  );
  await expect(snippet('curl')).toContainText(`${server.url}/cli/bulkhead.mjs`);
  await page.getByLabel('Repo name').fill(MARKUP);
  await expect(snippet(' push ')).toContainText(`push --tenant ${slug} --repo '${MARKUP}'`);
  await expectUsable(page, 'connect');
  await open('Git hook');
  await expect(snippet('hook install')).toContainText(`--tenant ${slug} --repo '${MARKUP}'`);

  await open('CI');
  await page.getByLabel('Repo name').fill('a: #b');
  await expect(snippet('runs-on')).toContainText(
    `- run: "node ~/bulkhead.mjs push --tenant ${slug} --repo 'a: #b'"`,
  );

  await open('MCP clients');
  const config = JSON.parse(await snippet('mcpServers').last().innerText());
  const { url, headers } = config.mcpServers[`bulkhead-${slug}`];
  const { token } = await server.agent(slug);
  const authorization = headers.Authorization.replace('PASTE_YOUR_TOKEN', token);
  const listing = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  const answer = await server.nobody.send('POST', url.replace(server.url, ''), listing, { authorization });
  expect(answer.body.result.tools.map(({ name }) => name)).toContain('search');
});
