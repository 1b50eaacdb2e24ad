import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { TestServer } from '@/test/support/server';

export { expect };

export const test = base.extend({
  /** One real server for each worker. Tests make their own tenants and people in it. */
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = await TestServer.start();
      await use(server);
      await server.dispose();
    },
    { scope: 'worker' },
  ],

  baseURL: ({ server }, use) => use(server.url),

  /** Every test also fails on an uncaught error, a dialog that markup opened, or a blocked script. */
  page: async ({ page }, use) => {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => {
      if (dialog.type() !== 'beforeunload') faults.push(`A dialog opened: ${dialog.message()}`);
      return dialog.accept();
    });
    page.on(
      'console',
      (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** Gives the browser the session of a `server.person(…)`. */
export async function signInAs(page, person) {
  const cookies = person.headers.cookie.split('; ').map((pair) => pair.split(/=(.*)/));
  await page.context().addCookies(cookies.map(([name, value]) => ({ name, value, url: person.url })));
}

const LOOKS = [
  { name: 'light', colorScheme: 'light', width: 1280 },
  { name: 'dark', colorScheme: 'dark', width: 1280 },
  { name: 'narrow', colorScheme: 'light', width: 390 },
];

/** Checks what is on screen in light, dark and at 390 px. With SCREENSHOTS set to a folder, it saves each. */
export async function expectUsable(page, name) {
  await expect(page.locator('[aria-busy="true"], [role="status"][aria-label="Loading"]')).toHaveCount(0);
  for (const look of LOOKS) {
    await page.emulateMedia({ colorScheme: look.colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width: look.width, height: 800 });
    await expect(page.locator('html')).toHaveAttribute('data-theme', look.colorScheme);
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'] })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      `${name}, ${look.name}`,
    ).toEqual([]);
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth), `${name} fits ${look.width} px`)
      .toBeLessThanOrEqual(look.width);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${look.name}.png` });
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}

/** Runs a script if any page treats it as markup. */
export const MARKUP = '<img src=x onerror=alert(1)>';
