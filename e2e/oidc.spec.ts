import { startWithProvider } from '@/test/support/oidc';
import { test as base, expect, expectUnavailable, expectUsable } from './fixtures';

const test = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const { server, provider, dispose } = await startWithProvider({
        BULKHEAD_OIDC_NAME: 'Example ID',
        BULKHEAD_GROUP_ROLES: 'security=auditor; devs=acme:writer',
      });
      await use(Object.assign(server, { provider }));
      await dispose();
    },
    { scope: 'worker' },
  ],
});

async function signInAtProvider(page, account) {
  await page.getByRole('button', { name: 'Continue with Example ID' }).click();
  await page.getByLabel('Account').fill(account);
  await page.getByRole('button', { name: 'Log in' }).click();
}

const profileOf = (page) => page.getByRole('main').getByRole('definition');

test('groups give roles, and a dropped group takes its role at the next sign-in', async ({
  page,
  server,
}) => {
  await server.tenant({ slug: 'acme' });
  const claims = { name: 'Provider user', groups: ['security', 'devs', 'unmapped'] };
  server.provider.accounts.set('mapped', claims);
  await page.goto('/account');
  await expect(page.getByRole('button', { name: 'Continue with Example ID' })).toBeVisible();
  await expectUsable(page, 'sign-in');
  await signInAtProvider(page, 'mapped');

  await expect(page).toHaveURL('/account');
  await expect(profileOf(page)).toContainText(['Provider user', 'identity provider', 'auditor']);
  await expect(page.getByRole('list', { name: 'Memberships' })).toHaveText(/acme.*writer/);
  await expectUnavailable(page.getByRole('button', { name: 'Change password' }), /identity provider/);

  claims.groups = ['devs'];
  await page.context().clearCookies();
  await page.goto('/overview');
  await signInAtProvider(page, 'mapped');
  await expect(page.getByRole('heading', { name: 'No access' })).toBeVisible();
});

test('an equal but unverified email links to no password account', async ({ page, server }) => {
  const operator = await server.person({ deploymentRole: 'operator' });
  server.provider.accounts.set('lookalike', {
    name: operator.name,
    email: operator.email,
    email_verified: false,
  });
  await page.goto('/');
  await signInAtProvider(page, 'lookalike');

  await expect(page.getByText('You belong to no tenant yet')).toBeVisible();
  const { items } = await operator.trpc.users.list.query({ search: operator.name });
  expect(items).toMatchObject([
    { issuer: server.provider.issuer, email: null, deploymentRole: null },
    { id: operator.id, issuer: null, deploymentRole: 'operator' },
  ]);
});

test('an invitation survives the trip to the provider, and a disabled account is told so', async ({
  page,
  server,
}) => {
  const { slug } = await server.tenant();
  const { url } = await server.operator.trpc.members.invite.mutate({
    tenant: slug,
    label: 'guest',
    role: 'reader',
  });
  await page.goto(url);
  await page.getByRole('link', { name: 'I already have an account' }).click();
  await signInAtProvider(page, 'guest');
  await page.getByRole('button', { name: 'Accept invitation' }).click();
  await expect(page).toHaveURL(`/t/${slug}`);

  const [{ id }] = (await server.operator.trpc.users.list.query({ search: 'guest' })).items;
  // An open console would notice, and race this test to the sign-in page.
  await page.goto('about:blank');
  await server.operator.trpc.users.disable.mutate({ id });
  await page.context().clearCookies();
  await page.goto('/sign-in');
  await signInAtProvider(page, 'guest');
  await expect(page.getByRole('main').getByRole('alert')).toContainText('This account cannot sign in');
});
