import { password } from '@/test/support/caller';
import {
  chooseFromRowMenu,
  confirmWith,
  expect,
  expectUsable,
  follow,
  press,
  signInAs,
  test,
} from './fixtures';

/** Reads the token that is shown once, and closes its panel. */
async function takeToken(page, server) {
  const token = await page
    .getByRole('dialog', { name: 'Your new token' })
    .getByRole('code')
    .first()
    .innerText();
  await page.getByRole('button', { name: 'Done' }).click();
  return server.as(token);
}

test('an operator makes a deployment token and a tenant token, then rotates and revokes', async ({
  page,
  server,
}) => {
  const { slug } = await server.tenant();
  const operator = await server.person({ deploymentRole: 'operator' });
  await operator.trpc.members.join.mutate({ tenant: slug, role: 'reader' });
  await signInAs(page, operator);
  await page.goto('/account?panel=token');
  const submit = page.getByRole('dialog').getByRole('button', { name: 'Create token' });
  await submit.click();
  const forDeployment = await takeToken(page, server);
  expect(await forDeployment.trpc.me.query()).toMatchObject({ id: operator.id, deploymentRole: 'operator' });

  await page.getByRole('button', { name: 'Create token' }).click();
  await page.getByLabel('Works in').selectOption(slug);
  await expect(page.getByRole('checkbox', { name: 'kb:write' })).toBeDisabled();
  await submit.click();
  const forTenant = await takeToken(page, server);
  expect((await forTenant.trpc.me.query()).token).toMatchObject({ tenantId: slug, scopes: ['kb:read'] });
  await expectUsable(page, 'account');

  await chooseFromRowMenu(page.getByRole('row', { name: slug }), 'Revoke');
  await confirmWith(page, 'Revoke token');
  await chooseFromRowMenu(page.getByRole('row', { name: 'Whole deployment' }), 'Rotate');
  await page.getByLabel('Old token stops').selectOption('At once');
  await confirmWith(page, 'Rotate token');
  const callers = [forTenant, forDeployment, await takeToken(page, server)];
  const answers = await Promise.all(callers.map((caller) => caller.rest('GET', '/me')));
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 200]);
});

test('a member ends another session and changes their password', async ({ page, server }) => {
  const member = await server.person({ tenant: (await server.tenant()).slug, role: 'reader' });
  const elsewhere = await server.nobody.signIn(member.email);
  await signInAs(page, member);
  await page.goto('/account');
  const sessions = page.getByRole('table', { name: 'Sessions' }).getByRole('row', { name: '127.0.0.1' });
  await chooseFromRowMenu(sessions.filter({ hasNotText: 'This session' }), 'End session');
  await confirmWith(page, 'End session');
  await expect(sessions).toHaveCount(1);
  expect((await elsewhere.rest('GET', '/me')).status).toBe(401);

  await page.getByRole('button', { name: 'Change password' }).click();
  const current = page.getByLabel('Current password');
  await current.fill('not the password');
  await page.getByLabel('New password').fill('a brand new passphrase');
  await current.press('Enter');
  await expect(current).toHaveAccessibleDescription('That is not your current password.');
  await current.fill(password);
  await current.press('Enter');
  await expect(page.getByText('Password changed')).toBeVisible();
  const signedIn = await server.nobody.signIn(member.email, 'a brand new passphrase');
  expect((await signedIn.trpc.me.query()).id).toBe(member.id);
});

test("a tenant's first steps lead an operator to a personal token that can push to it", async ({
  page,
  server,
}) => {
  const { slug } = await server.tenant();
  const operator = await server.person({ deploymentRole: 'operator' });
  await operator.trpc.members.join.mutate({ tenant: slug, role: 'writer' });
  await signInAs(page, operator);
  await page.goto(`/t/${slug}`);
  await follow(page, 'Make a personal token');
  await press(page.getByRole('dialog'), 'Create token');
  const pusher = await takeToken(page, server);
  expect(await pusher.push({ 'a.md': 'A note.' }, { tenant: slug, waitMs: 0 })).toMatchObject({
    changedFiles: 1,
  });
});
