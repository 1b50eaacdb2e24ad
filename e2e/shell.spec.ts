import { expect, expectUsable, press, signInAs, signInAsAuditor, test } from './fixtures';

test("another tenant's URL gives the same page as an unknown one", async ({ page, server }) => {
  const [own, foreign] = [await server.tenant(), await server.tenant()];
  await signInAs(page, await server.person({ tenant: own.slug, role: 'admin' }));
  const pages = [];
  for (const slug of [foreign.slug, 'no-such-tenant']) {
    await page.goto(`/t/${slug}`);
    await expect(page.getByRole('heading', { name: 'Not found' })).toBeVisible();
    pages.push([await page.title(), await page.locator('body').ariaSnapshot()]);
  }
  expect(pages[0]).toEqual(pages[1]);
  await expectUsable(page, 'not-found');
});

test('a page that cannot load says why, and loads when tried again', async ({ page, server }) => {
  await signInAsAuditor(page, server);
  const failure = page.getByRole('main').getByRole('alert');
  await page.route('**/embedding.status', (route) => route.abort());
  await page.goto('/model');
  await expect(failure).toContainText('The server cannot be reached.');
  await expectUsable(page, 'load-failure');

  await page.route('**/embedding.status', (route) =>
    route.fulfill({ status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' }),
  );
  await press(failure, 'Try again');
  await expect(failure).toContainText('something in front of it answered 502');

  await page.unrouteAll();
  await press(failure, 'Try again');
  await expect(page.getByRole('heading', { name: 'Active model' })).toBeVisible();
});
