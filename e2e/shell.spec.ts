import { expect, expectUsable, signInAs, test } from './fixtures';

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
