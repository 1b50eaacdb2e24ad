import { expect, expectUnavailable, signInAsAuditor, test } from './fixtures';

const OPERATORS_ONLY = /Only an operator/;

test('an auditor reads the logs, changes nothing and sees no content', async ({ page, server }) => {
  const agent = await server.tenant();
  const { slug } = agent;
  await agent.push(
    {},
    { files: [{ sourcePath: 'plan.md', content: 'A confidential plan.', tenantId: 'rival' }] },
  );
  const auditor = await signInAsAuditor(page, server);
  const expectButtonsUnavailable = (...names) =>
    Promise.all(
      names.map((name) => expectUnavailable(page.getByRole('button', { name, exact: true }), OPERATORS_ONLY)),
    );

  await page.goto(`/audit?chain=${slug}`);
  await expect(page.getByRole('row', { name: 'tenant.create' })).toBeVisible();
  await expect(page.getByRole('main')).not.toContainText('confidential');

  await page.goto(`/spoofs?tenant=${slug}`);
  await expectButtonsUnavailable('Mark page reviewed');
  await page.getByRole('button', { name: 'Claimed rival' }).click();
  await expectButtonsUnavailable('Mark reviewed', 'Revoke token', 'Switch to reject', 'Suspend tenant');

  await page.goto(`/tenants?search=${slug}`);
  await expectButtonsUnavailable('New tenant');
  await page.getByRole('button', { name: `Actions for ${slug}` }).click();
  for (const name of ['Edit', 'Suspend', 'Export', 'Erase'])
    await expect(page.getByRole('menuitem', { name })).toBeDisabled();

  await page.goto('/users');
  await expectButtonsUnavailable('Invite');
  await page.getByRole('link', { name: 'Isolation check' }).click();
  await expectButtonsUnavailable('Run check');

  await page.goto('/backups');
  await expectButtonsUnavailable('Back up now', 'Run a drill', 'Restore', 'Export', 'Import');
  await page.goto('/backups/restore');
  await expectButtonsUnavailable('Preview');

  await page.goto(`/t/${slug}/memories`);
  await expect(page.getByText('An auditor sees no content')).toBeVisible();
  await page.goto(`/t/${slug}/search`);
  await expect(page.getByText('An auditor sees no content')).toBeVisible();
  const forbidden = { data: { httpStatus: 403 } };
  await expect(auditor.search('plan', { tenant: slug })).rejects.toMatchObject(forbidden);
  await expect(auditor.trpc.tenants.suspend.mutate({ tenant: slug })).rejects.toMatchObject(forbidden);
});
