import {
  chooseFromRowMenu,
  confirmWith,
  expect,
  expectUsable,
  MARKUP,
  signInAs,
  signInAsOperator,
  test,
} from './fixtures';

async function asAdmin(page, server, settings = {}) {
  const agent = await server.tenant(settings);
  const admin = await server.person({ tenant: agent.slug, role: 'admin' });
  await signInAs(page, admin);
  return { agent, admin, home: `/t/${agent.slug}` };
}

const shownSecret = (page) => page.getByRole('dialog').getByRole('code').first().innerText();

test('an admin creates, rotates and revokes a token, each with real effect', async ({ page, server }) => {
  const { agent, home } = await asAdmin(page, server);
  const statusOf = async (token) => (await server.as(token).rest('GET', '/repos')).status;
  const rowOf = (token) => page.getByRole('row').filter({ hasText: token.slice(0, 8) });
  const done = page.getByRole('button', { name: 'Done' });
  async function rotate(token, overlap) {
    await chooseFromRowMenu(rowOf(token), 'Rotate');
    await page.getByLabel('Old token stops').selectOption(overlap);
    await confirmWith(page, 'Rotate token');
    const replacement = await shownSecret(page);
    await done.click();
    return replacement;
  }

  await page.goto(home);
  await expect(page.getByText(`push --tenant ${agent.slug} --repo my-repo`)).toBeVisible();
  await page.getByRole('link', { name: 'Make an agent token' }).click();
  await page.getByLabel('Agent name').fill(MARKUP);
  await page.getByLabel('Limit to repos').fill("it's mine");
  await page.getByRole('dialog').getByRole('button', { name: 'Create token' }).click();
  await expect(page.getByText(`--repo 'it'\\''s mine'`)).toBeVisible();
  await page.keyboard.press('Escape');
  const first = await shownSecret(page);
  await done.click();
  await expect(rowOf(first)).toContainText(MARKUP);
  await expect(page.getByText(first)).toHaveCount(0);
  expect((await server.as(first).trpc.me.query()).token).toMatchObject({
    scopes: ['kb:read', 'kb:write'],
    repos: ["it's mine"],
  });

  const second = await rotate(first, 'In an hour');
  await expect(rowOf(first)).toContainText('Expires soon');
  const third = await rotate(second, 'At once');
  await expect(rowOf(second)).toContainText('Expired');
  expect(await Promise.all([first, second, third].map(statusOf))).toEqual([200, 401, 200]);

  await chooseFromRowMenu(rowOf(first), 'Revoke');
  await confirmWith(page, 'Revoke token');
  await expect(rowOf(first)).toContainText('Revoked');
  expect(await statusOf(first)).toBe(401);
  await expectUsable(page, 'tokens');
});

test('an admin invites someone, changes their role and removes them', async ({ page, server }) => {
  const { admin, home } = await asAdmin(page, server);
  const inspect = (code) => server.nobody.rest('POST', '/links/inspect', { code });
  const member = await server.person({ tenant: admin.slug, role: 'reader', name: MARKUP });
  const rowIn = (table, name) => page.getByRole('table', { name: table }).getByRole('row', { name });
  const membershipsNow = async () => (await member.trpc.me.query()).memberships;

  await page.goto(`${home}/members`);
  await page.getByRole('button', { name: 'Invite member' }).click();
  await page.getByLabel('Who it is for').fill(MARKUP);
  await page.getByRole('radio', { name: 'Writer' }).check();
  await page.getByRole('button', { name: 'Create invitation' }).click();
  const code = new URL(await shownSecret(page)).hash.slice(1);
  expect((await inspect(code)).body).toMatchObject({ tenantId: admin.slug, role: 'writer' });
  await page.getByRole('button', { name: 'Done' }).click();
  await expect(page.getByRole('table', { name: 'Open invitations' })).toContainText(MARKUP);
  await expectUsable(page, 'members');
  await chooseFromRowMenu(rowIn('Open invitations', MARKUP), 'Withdraw');
  await confirmWith(page, 'Withdraw invitation');
  expect((await inspect(code)).status).toBe(404);

  await chooseFromRowMenu(rowIn('Members', MARKUP), 'Change role');
  await page.getByRole('radio', { name: 'Writer' }).check();
  await confirmWith(page, 'Change role');
  expect(await membershipsNow()).toMatchObject([{ role: 'writer' }]);
  await chooseFromRowMenu(rowIn('Members', MARKUP), 'Remove');
  await confirmWith(page, 'Remove member');
  expect(await membershipsNow()).toEqual([]);

  await chooseFromRowMenu(rowIn('Members', admin.name), 'Remove');
  await page.getByRole('button', { name: 'Remove member' }).click();
  await expect(page.getByRole('alertdialog')).toContainText('This is the last admin');
});

test('an admin uploads, finds and deletes files, and the history tells the truth', async ({
  page,
  server,
}) => {
  const { agent, home } = await asAdmin(page, server, { maxBytes: 2000 });
  const file = (name, buffer) => ({ name, buffer, mimeType: 'application/octet-stream' });

  await page.goto(`${home}/repos`);
  await page.getByRole('button', { name: 'Upload files' }).click();
  await page.getByRole('combobox', { name: 'Repo' }).fill('handbook');
  await page.getByLabel('Folder').fill('/docs/');
  await page
    .getByLabel('Choose files')
    .setInputFiles([
      file('menu.txt', Buffer.from('Crème brûlée on Fridays', 'latin1')),
      file('wide.txt', Buffer.from('\uFEFFΩmega in sixteen bits', 'utf16le')),
      file('logo.png', Buffer.from([0x89, 0x50, 0, 1, 2, 0, 3])),
      file('huge.txt', Buffer.from('More than the quota allows. '.repeat(100))),
    ]);
  await page.getByRole('button', { name: 'Upload', exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText('2 of 4 files added or changed');
  await expect(page.getByRole('dialog')).toContainText('1 file skipped and 1 error');
  expect(await agent.search('sixteen', { mode: 'keyword' })).toMatchObject([
    { sourcePath: 'docs/wide.txt', content: 'Ωmega in sixteen bits' },
  ]);

  await page.goto(`${home}/pushes`);
  await page.getByRole('row', { name: '1 error' }).getByRole('button', { name: 'handbook' }).click();
  await expect(page).toHaveURL(/push=/);
  await page.reload();
  await expect(page.getByRole('region', { name: 'Skipped files' })).toContainText(
    'docs/logo.png was skipped: it is binary',
  );
  await expect(page.getByRole('region', { name: 'Errors' })).toContainText(
    /KB_QUOTA_EXCEEDED.*docs\/huge.txt/,
  );
  await expectUsable(page, 'push-report');

  await page.goto(`${home}/search?q=Fridays&mode=keyword`);
  await page.getByRole('link', { name: 'docs/menu.txt' }).click();
  await expect(page.getByRole('article')).toContainText('Crème brûlée on Fridays');
  await page.getByRole('button', { name: 'Delete file' }).click();
  await confirmWith(page, 'Delete file');
  await expect(page.getByRole('table').getByRole('link')).toHaveText(['wide.txt']);
  expect(await agent.search('Fridays', { mode: 'keyword' })).toEqual([]);

  await page.getByRole('button', { name: 'Delete repo' }).click();
  await expect(page.getByRole('alertdialog')).toContainText('1 file and 1 chunk');
  await expect(page.getByRole('alertdialog').getByRole('button', { name: 'Delete repo' })).toBeDisabled();
  await page.getByLabel('to confirm').fill('handbook');
  await confirmWith(page, 'Delete repo');
  await expect(page.getByRole('heading', { name: 'Repos' })).toBeVisible();
  expect(
    (await agent.trpc.repos.list.query({})).items.filter(({ tenantId }) => tenantId === agent.slug),
  ).toEqual([]);
});

test('an operator sees counts but no content, checks the index, and can join', async ({ page, server }) => {
  const agent = await server.tenant({ name: 'Harbour Ferries', maxChunks: 500, maxBytes: 2 ** 20 });
  await agent.push({ 'fares.md': '# Fares\n\nChildren ride free.' }, { repoSlug: MARKUP });
  await agent.search('fares');
  await signInAsOperator(page, server);

  await page.goto(`/t/${agent.slug}`);
  await expect(page.getByText('none of its content')).toBeVisible();
  await expect(page.getByText('1 of 500')).toBeVisible();
  const repos = page.getByRole('table', { name: 'Team repos' });
  await expect(repos).toContainText(MARKUP);
  await expect(repos.getByRole('link')).toHaveCount(0);
  await expectUsable(page, 'home-operator');
  await page.getByRole('button', { name: 'Check index' }).click();
  await expect(page.getByText('The index matches the database')).toBeVisible();
  await page.getByRole('button', { name: 'Rebuild' }).click();
  await confirmWith(page, 'Rebuild index');

  await page.getByRole('button', { name: 'Join tenant' }).click();
  await expect(page.getByRole('alertdialog')).toContainText("It shows in the tenant's audit log");
  await confirmWith(page, 'Join');
  await repos.getByRole('link').click();
  await expect(page.getByRole('table').getByRole('link')).toHaveText(['fares.md']);

  await page.goto('/t/neo-shared/tokens?panel=create');
  await expect(page.getByRole('checkbox', { name: 'admin' })).toBeDisabled();
  await page.goto('/t/neo-shared/members');
  await expect(page.getByRole('button', { name: 'Invite member' })).toHaveAccessibleDescription(
    /has no members/,
  );
});
