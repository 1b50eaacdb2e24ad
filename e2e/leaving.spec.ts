import {
  chooseFromRowMenu,
  confirmTyping,
  confirmWith,
  expect,
  expectUnavailable,
  expectUsable,
  follow,
  press,
  signInAs,
  signInAsOperator,
  test,
} from './fixtures';

test("a leaver's private content is handed over or purged, as the admin chooses", async ({
  page,
  server,
}) => {
  const heir = await server.tenant();
  const tenant = heir.slug;
  const leaver = await server.person({ tenant, role: 'writer' });
  await leaver.remember('The staging key rotates monthly.', { tenant });
  await signInAs(page, await server.person({ tenant, role: 'admin' }));
  await page.goto(`/t/${tenant}/members`);
  const dialog = page.getByRole('alertdialog');

  await chooseFromRowMenu(page.getByRole('row', { name: leaver.name }), 'Remove');
  await expect(dialog).toContainText('privately holds 1 memory and 0 chunks');
  await expectUnavailable(dialog.getByRole('button', { name: 'Remove member' }), /Choose what becomes/);
  await dialog.getByRole('radio', { name: 'Hand it over' }).check();
  await dialog.getByLabel('New owner').selectOption(`Agent ${heir.identity.name}`);
  await expectUsable(page, 'member-removal');
  await confirmWith(page, 'Remove member');
  expect(await heir.remembered()).toEqual(['The staging key rotates monthly.']);

  await chooseFromRowMenu(page.getByRole('row', { name: heir.identity.name }), 'Remove');
  await dialog.getByRole('radio', { name: 'Purge it' }).check();
  await confirmTyping(page, heir.identity.name, 'Remove agent');
  await expect(page.getByText('No agents yet')).toBeVisible();
  expect((await server.operator.trpc.tenants.usage.query({ tenant })).usage.memories).toBe(0);
});

test('a scheduled erasure shows on every page of the tenant until it is called off', async ({
  page,
  server,
}) => {
  const { slug } = await server.tenant();
  await signInAsOperator(page, server);
  await page.goto(`/t/${slug}`);
  await press(page, 'Erase');
  await expect(page.getByRole('alertdialog')).toContainText('grace period of 7 days');
  await confirmTyping(page, slug, 'Schedule erasure');
  const banner = page.getByText('This tenant will be erased on');
  await expectUnavailable(page.getByRole('button', { name: 'Resume' }), /Call off/);
  await follow(page.getByRole('navigation'), 'Members');
  await expect(page.getByRole('heading', { name: 'Agents' })).toBeVisible();
  await expect(banner).toBeVisible();
  await press(page, 'Call it off');
  await expect(banner).toBeHidden();
  expect(await server.operator.trpc.tenants.get.query({ tenant: slug })).toMatchObject({
    eraseAt: null,
    status: 'suspended',
  });
});
