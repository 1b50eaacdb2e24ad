import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { test as base, expect } from '@playwright/test';
import { memoize } from 'es-toolkit';
import { password } from '@/test/support/caller';
import { TestServer } from '@/test/support/server';

export { expect };

const serverFixture = (settings = {}) => [
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async ({}, use) => {
    const server = await TestServer.start(settings);
    await use(server);
    await server.dispose();
  },
  { scope: 'worker' },
];

export const test = base.extend({
  /** One real server for each worker. Tests make their own tenants and people in it. */
  server: serverFixture(),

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

/** A `test` for a file that needs a deployment to itself, empty at the start. */
export const testInOwnDeployment = (settings = {}) => test.extend({ server: serverFixture(settings) });

/** Gives the browser the session of a `server.person(…)`. */
export async function signInAs(page, person) {
  const cookies = person.headers.cookie.split('; ').map((pair) => pair.split(/=(.*)/));
  await page.context().addCookies(cookies.map(([name, value]) => ({ name, value, url: person.url })));
}

/** Each new person costs two password hashes, so tests that do not change theirs share one for each server. */
function sharedSignIn(deploymentRole) {
  const personOf = memoize((server) => server.person({ deploymentRole }));
  return async (page, server) => {
    const person = await personOf(server);
    await signInAs(page, person);
    return person;
  };
}

export const signInAsOperator = sharedSignIn('operator');
export const signInAsAuditor = sharedSignIn('auditor');

/** Fills in the sign-in page, which must be open. */
export async function submitSignIn(page, email, secret = password) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(secret);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

/** Fills in the form of a set-up link or an invitation. */
export async function submitSignUp(page, { name, email, secret = password }) {
  await page.getByLabel('Name').fill(name);
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password').fill(secret);
  await page.getByRole('button', { name: 'Create account' }).click();
}

export async function chooseFromRowMenu(row, item) {
  await row.getByRole('button', { name: /^Actions for/ }).click();
  await row.page().getByRole('menuitem', { name: item }).click();
}

/** Presses the confirmation's button, and waits until that has worked. */
export async function confirmWith(page, button) {
  const dialog = page.getByRole('alertdialog');
  await dialog.getByRole('button', { name: button, exact: true }).click();
  await expect(dialog).toBeHidden();
}

/** The same, for a confirmation that wants a name typed. It must refuse until then. */
export async function confirmTyping(page, name, button) {
  const dialog = page.getByRole('alertdialog');
  await expect(dialog.getByRole('button', { name: button, exact: true })).toBeDisabled();
  await dialog.getByLabel(`Type “${name}” to confirm`).fill(name);
  await confirmWith(page, button);
}

export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();

export const follow = (within, name) => within.getByRole('link', { name, exact: true }).click();

/** Starts the restore whose preview is on screen, and waits for its result. */
export async function runPreviewedRestore(page, tenant) {
  await press(page, 'Restore…');
  await confirmTyping(page, tenant, 'Restore');
  await expect(page.getByRole('main').getByText('Succeeded')).toBeVisible();
}

export async function expectUnavailable(button, reason) {
  await expect(button).toBeDisabled();
  await expect(button).toHaveAccessibleDescription(reason);
}

/** The text of the file that a button saves. */
export async function downloadWith(page, button) {
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: button }).click();
  return readFile(await (await download).path(), 'utf8');
}

const AXE = readFileSync(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8');

const LOOKS = [
  { name: 'light', colorScheme: 'light', width: 1280 },
  // It differs from the light one in nothing but colour.
  { name: 'dark', colorScheme: 'dark', width: 1280, runOnly: ['color-contrast', 'link-in-text-block'] },
  { name: 'narrow', colorScheme: 'light', width: 390 },
];

async function seriousViolations(page, { runOnly }) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  return page.evaluate(
    async (options) => {
      const { violations } = await window.axe.run(options);
      return violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    },
    { resultTypes: ['violations'], ...(runOnly && { runOnly }) },
  );
}

/** Checks what is on screen in light, dark and at 390 px. With SCREENSHOTS set to a folder, it saves each. */
export async function expectUsable(page, name) {
  await expect(page.locator('[aria-busy="true"], [role="status"][aria-label="Loading"]')).toHaveCount(0);
  for (const look of LOOKS) {
    await page.emulateMedia({ colorScheme: look.colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width: look.width, height: 800 });
    await expect(page.locator('html')).toHaveAttribute('data-theme', look.colorScheme);
    expect(await seriousViolations(page, look), `${name}, ${look.name}`).toEqual([]);
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth), `${name} fits ${look.width} px`)
      .toBeLessThanOrEqual(look.width);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: `${process.env.SCREENSHOTS}/${name}-${look.name}.png`,
        style: '[data-sonner-toaster] { display: none }',
      });
  }
  await page.setViewportSize({ width: 1280, height: 800 });
}

/** Runs a script if any page treats it as markup. */
export const MARKUP = '<img src=x onerror=alert(1)>';
