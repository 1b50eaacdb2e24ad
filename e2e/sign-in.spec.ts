import { LIMITS } from '@/server/core/limits';
import { unique } from '@/test/support/server';
import {
  chooseFromRowMenu,
  confirmWith,
  expect,
  expectUsable,
  signInAs,
  submitSignIn,
  submitSignUp,
  test,
} from './fixtures';

const alertOf = (page) => page.getByRole('main').getByRole('alert');

test('signing in leads back to the page that was asked for, and signing out ends the session', async ({
  page,
  server,
}) => {
  const auditor = await server.person({ deploymentRole: 'auditor' });
  await page.goto('/tenants?status=active');
  await submitSignIn(page, auditor.email);
  await expect(page).toHaveURL('/tenants?status=active');

  async function signOut() {
    await page.getByRole('button', { name: auditor.name }).click();
    await page.getByRole('menuitem', { name: 'Sign out' }).click();
  }
  await page.route('**/api/auth/csrf', (route) => route.abort(), { times: 1 });
  await signOut();
  await expect(page.getByText('You are still signed in')).toBeVisible();
  await signOut();
  await expect(page).toHaveURL(/\/sign-in/);
  expect((await auditor.trpc.account.sessions.query()).items).toMatchObject([{ current: true }]);
});

test('a crafted link can neither speak on the page nor lead off the site', async ({ page, server }) => {
  const auditor = await server.person({ deploymentRole: 'auditor' });
  // The same server under another name is another origin.
  const elsewhere = new URL(server.url).host.replace('127.0.0.1', 'localhost');
  for (const next of [`//${elsewhere}/account`, `/\\${elsewhere}/account`, 'javascript:alert(1)']) {
    await page.goto(`/sign-in?${new URLSearchParams({ next, error: 'Call this number' })}`);
    await expect(alertOf(page)).toHaveText('Signing in did not complete. Try again.');
    await submitSignIn(page, auditor.email);
    await expect(page).toHaveURL('/overview');
  }
});

test('wrong passwords are refused, and then throttled', async ({ page, server }) => {
  const { email } = await server.person({ deploymentRole: 'auditor' });
  await page.goto('/sign-in');
  await submitSignIn(page, email, 'not the password');
  await expect(alertOf(page)).toHaveText('The email or the password is wrong.');
  await expect(page.getByLabel('Email')).toHaveValue(email);

  const guess = () => expect(server.nobody.signIn(email, 'a guess')).rejects.toThrow('CredentialsSignin');
  await Promise.all(Array.from({ length: LIMITS.signInAttemptsPerQuarterHour - 1 }, guess));
  await submitSignIn(page, email);
  await expect(alertOf(page)).toHaveText(/Too many password attempts.*Try again in \d+ s/);
});

test('an invitation makes an account, once', async ({ page, server }) => {
  const { slug } = await server.tenant();
  const { url } = await server.operator.trpc.members.invite.mutate({
    tenant: slug,
    label: 'new',
    role: 'writer',
  });
  await page.goto(url);
  await expect(page.getByRole('button', { name: 'Create account' })).toBeVisible();
  await expectUsable(page, 'join');
  await submitSignUp(page, { name: 'New member', email: `${unique('new')}@example.test` });
  await expect(page).toHaveURL(`/t/${slug}`);

  await page.goto(url);
  await expect(page.getByRole('heading', { name: 'This link does not work' })).toBeVisible();
});

test('someone with an account signs in and comes back to the invitation', async ({ page, server }) => {
  const person = await server.person({ tenant: (await server.tenant()).slug, role: 'reader' });
  const { url } = await server.operator.trpc.users.invite.mutate({
    label: 'known',
    deploymentRole: 'auditor',
  });
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));
  await page.goto(url);
  await page.getByRole('link', { name: 'I already have an account' }).click();
  await expect(page.getByRole('heading', { name: 'Sign in' })).toBeVisible();
  await submitSignIn(page, person.email);
  await page.getByRole('button', { name: 'Accept invitation' }).click();

  await expect(page).toHaveURL('/overview');
  expect(requested.join('\n')).not.toContain(new URL(url).hash.slice(1));
});

test("an operator's reset link sets a new password and ends the old sessions", async ({ page, server }) => {
  const [operator, auditor] = await Promise.all(
    ['operator', 'auditor'].map((deploymentRole) => server.person({ deploymentRole })),
  );
  await signInAs(page, operator);
  await page.goto(`/users?search=${auditor.name}`);
  await chooseFromRowMenu(page.getByRole('row', { name: auditor.name }), 'Make reset link');
  await confirmWith(page, 'Make link');
  const link = await page.getByRole('dialog').getByRole('code').innerText();

  await page.context().clearCookies();
  await page.goto(link);
  await page.getByLabel('New password').fill('a brand new passphrase');
  await expectUsable(page, 'reset');
  await page.getByRole('button', { name: 'Set password' }).click();
  await expect(page).toHaveURL('/overview');
  expect((await auditor.rest('GET', '/me')).status).toBe(401);
  await expect(server.nobody.signIn(auditor.email)).rejects.toThrow('CredentialsSignin');
});

test('a revoked session leaves on its next request', async ({ page, server }) => {
  const auditor = await server.person({ deploymentRole: 'auditor' });
  await signInAs(page, auditor);
  await page.goto('/tenants?search=neo-shared');
  await expect(page.getByRole('row', { name: 'neo-shared' })).toContainText('Default (overwrite)');
  await server.operator.trpc.users.signOut.mutate({ id: auditor.id });
  await page.getByRole('link', { name: 'Users' }).click();
  await expect(page).toHaveURL('/sign-in?next=%2Fusers');
});
