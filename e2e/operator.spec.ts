import { once } from 'node:events';
import { createServer } from 'node:http';
import { memoize } from 'es-toolkit';
import {
  chooseFromRowMenu,
  confirmWith,
  expect,
  expectUnavailable,
  expectUsable,
  MARKUP,
  signInAs,
  submitSignUp,
  testInOwnDeployment,
} from './fixtures';

const test = testInOwnDeployment();
const EMAIL = 'operator@example.test';

// Each test goes on from where the one before left the deployment.
test.describe.configure({ mode: 'serial' });

const sessionOf = memoize((server) => server.nobody.signIn(EMAIL));

async function openAsOperator(page, server, path) {
  await signInAs(page, await sessionOf(server));
  await page.goto(path);
}

test('the set-up link makes the first operator, who tries the samples and creates a tenant', async ({
  page,
  server,
}) => {
  await page.goto(server.setupUrl);
  await submitSignUp(page, { name: 'First operator', email: EMAIL, secret: 'short' });
  await expect(page.getByLabel('Password')).toHaveAccessibleDescription(/must be at least 12/i);
  await expectUsable(page, 'setup');
  await submitSignUp(page, { name: 'First operator', email: EMAIL });

  await expect(page.getByText('Nothing needs attention')).toBeVisible();
  await page.getByRole('button', { name: 'Add sample data' }).click();
  // Each of its pushes waits up to 20 seconds for the model.
  await expect(page.getByRole('link', { name: 'Sample: bakery' })).toBeVisible({ timeout: 80_000 });
  await expect(page.getByRole('list', { name: 'Needs attention' })).toContainText('2 spoof events to review');
  await page.getByRole('button', { name: '7 d' }).click();
  await expect(page.getByRole('table', { name: 'Searches by the day' }).getByRole('rowheader')).toHaveCount(
    7,
  );
  await expect(page.getByRole('figure', { name: 'Searches by the day' })).toContainText(/^Searches2/);
  await expectUsable(page, 'overview');

  await page.getByRole('button', { name: 'Remove sample data' }).click();
  await confirmWith(page, 'Remove');
  await page.getByRole('link', { name: 'Create your first tenant' }).click();
  await page.getByLabel('Name').fill('Neo Shared');
  await page.getByRole('button', { name: 'Create tenant' }).click();
  await expect(page.getByLabel('Slug')).toHaveAccessibleDescription(/neo-shared is taken/);
  await page.getByLabel('Name').fill('Acme Café');
  await expectUsable(page, 'tenant-create');
  await page.getByRole('button', { name: 'Create tenant' }).click();
  await expect(page).toHaveURL('/t/acme-cafe');
  await expect(page.getByRole('heading', { name: 'Acme Café' })).toBeVisible();
});

test('quotas, suspension and resumption take effect', async ({ page, server }) => {
  const agent = await server.agent('acme-cafe');
  await agent.push({ 'menu.md': 'Soup of the day.' });
  await server.tenant({ name: MARKUP, spoofMode: 'reject' });
  await openAsOperator(page, server, '/tenants');
  await expect(page.getByRole('link', { name: MARKUP })).toBeVisible();
  const row = page.getByRole('row', { name: 'acme-cafe' });

  await chooseFromRowMenu(row, 'Edit');
  await page.getByRole('spinbutton', { name: 'Chunks' }).fill('1');
  await page.getByLabel('Storage (MiB)').fill('0.5');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(row).toContainText(/At limit1 of 1.*of 512 KiB/);
  await expectUsable(page, 'tenants');

  await chooseFromRowMenu(row, 'Suspend');
  await expectUnavailable(page.getByRole('button', { name: 'Suspend' }), /Type the name/);
  await page.getByLabel('to confirm').fill('acme-cafe');
  await confirmWith(page, 'Suspend');
  await expect(agent.search('soup')).rejects.toThrow(/suspended/);

  await page.getByLabel('Status').selectOption('Suspended');
  await expect(page).toHaveURL('/tenants?status=suspended');
  await page.reload();
  await expect(page.getByRole('row')).toHaveText([/Tenant/, /acme-cafe.*Suspended/]);
  await chooseFromRowMenu(row, 'Resume');
  await confirmWith(page, 'Resume');
  await expect(page.getByText('No matches')).toBeVisible();
  expect(await agent.search('soup')).toHaveLength(1);
});

test('the console works by keyboard', async ({ page, server }) => {
  await openAsOperator(page, server, '/isolation');
  await expect(page.getByRole('heading', { name: 'Isolation check' })).toBeVisible();
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('combobox').pressSequentially('tenants');
  await page.keyboard.press('Enter');

  const opener = page.getByRole('button', { name: 'New tenant' });
  await opener.press('Enter');
  await expect(page.getByLabel('Name')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(opener).toBeFocused();

  await page.keyboard.press('Enter');
  await page.getByLabel('Name').pressSequentially('Unsaved');
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Discard' }).press('Enter');
  await expect(opener).toBeFocused();
});

test('the isolation check passes, promise by promise', async ({ page, server }) => {
  await openAsOperator(page, server, '/isolation');
  await page.getByRole('button', { name: 'Run check' }).click();
  await expect(page.getByText(/All \d+ checks passed/)).toBeVisible();
  await expect(page.getByRole('list', { name: 'No cross-tenant read' })).toContainText('Search over MCP');
  await expectUsable(page, 'isolation');
});

test('the last operator cannot be removed, and others can be managed', async ({ page, server }) => {
  const member = await server.person({ name: MARKUP, tenant: 'acme-cafe', role: 'writer' });
  await openAsOperator(page, server, '/users');
  const [own, other] = [EMAIL, MARKUP].map((name) => page.getByRole('row', { name }));
  await expect(other).toContainText('acme-cafe writer');
  await expectUsable(page, 'users');

  await chooseFromRowMenu(own, 'Change role');
  await page.getByRole('radio', { name: 'None' }).check();
  await page.getByRole('button', { name: 'Change role' }).click();
  await expect(page.getByRole('alertdialog')).toContainText('This is the last operator');
  await page.keyboard.press('Escape');
  await chooseFromRowMenu(own, 'Disable');
  await page.getByRole('button', { name: 'Disable' }).click();
  await expect(page.getByRole('alertdialog')).toContainText('This is the last operator');
  await page.keyboard.press('Escape');

  await chooseFromRowMenu(other, 'Change role');
  await page.getByRole('radio', { name: 'Auditor' }).check();
  await confirmWith(page, 'Change role');
  expect((await member.trpc.me.query()).deploymentRole).toBe('auditor');
  await chooseFromRowMenu(other, 'Sign out everywhere');
  await confirmWith(page, 'Sign out everywhere');
  expect((await member.rest('GET', '/me')).status).toBe(401);
  await chooseFromRowMenu(other, 'Disable');
  await confirmWith(page, 'Disable');
  await expect(other).toContainText('Disabled');
  await chooseFromRowMenu(other, 'Enable');
  await confirmWith(page, 'Enable');
  await expect(other).toContainText('Active');
});

test('an invitation is made and withdrawn, and the bootstrap token is revoked', async ({ page, server }) => {
  await openAsOperator(page, server, '/users?tab=invitations');
  await page.getByRole('button', { name: 'Invite' }).click();
  await page.getByLabel('Who it is for').fill('Security team');
  await page.getByRole('button', { name: 'Create invitation' }).click();
  const code = new URL(await page.getByRole('dialog').getByRole('code').innerText()).hash.slice(1);
  expect(await server.nobody.trpc.links.inspect.query({ code })).toMatchObject({ deploymentRole: 'auditor' });
  await page.getByRole('button', { name: 'Done' }).click();
  await chooseFromRowMenu(page.getByRole('row', { name: 'Security team' }), 'Withdraw');
  await confirmWith(page, 'Withdraw invitation');
  await expect(page.getByText('No open invitations')).toBeVisible();

  await page.getByRole('link', { name: 'Deployment tokens' }).click();
  await chooseFromRowMenu(page.getByRole('row', { name: 'bootstrap' }), 'Revoke');
  await confirmWith(page, 'Revoke token');
  expect((await server.operator.rest('GET', '/me')).status).toBe(401);
});

test('a failing embedder shows as degraded search and stalled indexing', async ({ page, server }) => {
  const embedder = createServer((_, response) => response.writeHead(401).end()).unref();
  await once(embedder.listen(0, '127.0.0.1'), 'listening');
  await server.restart({
    BULKHEAD_EMBED_PROVIDER: 'ollama',
    BULKHEAD_EMBED_MODEL: 'failing',
    BULKHEAD_EMBED_URL: `http://127.0.0.1:${embedder.address().port}`,
  });
  const operator = await sessionOf(server);
  await operator.trpc.members.join.mutate({ tenant: 'acme-cafe', role: 'writer' });
  await operator.push({ 'menu.md': 'Stew of the day.' });

  await signInAs(page, operator);
  await page.goto('/overview');
  await expect(page.getByRole('list', { name: 'Needs attention' }).getByRole('listitem')).toHaveText([
    /Search is degraded Critical/,
    /Indexing has stalled in acme-cafe Warning1 chunk waiting/,
  ]);
  await expectUsable(page, 'overview-degraded');
});
