import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { systemBrowser } from '@/scripts/browser.mjs';
import { Caller, password } from '@/test/support/caller';
import { docxOf, pdfOf } from '@/test/support/documents';
import { unique } from '@/test/support/server';

const PATIENCE_MS = 120_000;

/** What a program needs to run and to download, and none of the developer's own settings. */
export const plainEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(PATH|HOME|XDG_CACHE_HOME|BULKHEAD_CACHE|HF_ENDPOINT|NODE_EXTRA_CA_CERTS|npm_config_registry)$/.test(
      name,
    ),
  ),
);

// Each is read by another library or worker, so each shows that a different part was shipped.
const FILES = {
  'fares.ts': 'export function priceOfCrossing(miles: number) {\n  return miles * 3;\n}\n',
  'timetable.pdf': pdfOf(['The last ferry leaves at midnight.']),
  'menu.docx': docxOf([['The galley serves soup and bread.']]),
};

function tryCommands(bulkhead, operatorToken, scratch, tenant) {
  bulkhead(operatorToken, 'tenant', 'create', tenant);
  const { token } = bulkhead(operatorToken, 'token', 'create', 'agent', '--tenant', tenant);
  const repo = join(scratch, 'repo');
  mkdirSync(repo);
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(repo, name), content);
  bulkhead(token, 'push', repo, '--repo', 'ferries');

  const best = (query) => bulkhead(token, 'search', query, '--mode', 'vector').results[0];
  assert.equal(best('when is the final boat').sourcePath, 'timetable.pdf');
  assert.equal(best('what can I eat').sourcePath, 'menu.docx');
  assert.equal(best('compute the price').name, 'priceOfCrossing');

  bulkhead(token, 'parser', 'init', 'faq');
  bulkhead(token, 'parser', 'test', 'faq');
  // It exits with an error unless every trial holds.
  bulkhead(operatorToken, 'verify');
}

async function tryConsole(url, operatorToken, tenant) {
  const { trpc } = new Caller(url, { authorization: `Bearer ${operatorToken}` });
  const invitation = await trpc.members.invite.mutate({ tenant, role: 'admin', label: 'Admin' });
  const browser = await chromium.launch({
    executablePath: systemBrowser(),
    args: ['--disable-background-networking', '--disable-component-update'],
  });
  try {
    // Node has verified the certificate by now, and the browser knows nothing of NODE_EXTRA_CA_CERTS.
    const page = await browser.newPage({ baseURL: url, ignoreHTTPSErrors: true });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('response', (response) => {
      const isBroken = response.status() >= (response.url().includes('/_next/') ? 400 : 500);
      if (isBroken) faults.push(`${response.status()} for ${response.url()}`);
    });
    await page.goto(invitation.url);
    await page.getByLabel('Name').fill('Admin');
    await page.getByLabel('Email').fill(`${tenant}@example.test`);
    await page.getByLabel('Password').fill(password);
    await page.getByRole('button', { name: 'Create account' }).click();
    await page.waitForURL(`/t/${tenant}`);
    await page.goto(`/t/${tenant}/search?q=crossing+price`);
    await page.getByRole('link', { name: 'fares.ts' }).click();
    // The highlighter is loaded on demand.
    await page.locator('main span[style*="light-dark"]').first().waitFor();
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, 'shipped.png') });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

/** Uses a running server as its users would, through the given `bulkhead` command and a browser. It leaves a tenant. */
export async function tryOut({ command, url, operatorToken, scratch }) {
  const bulkhead = (token, ...args) =>
    JSON.parse(
      execFileSync(command, [...args, '--json'], {
        cwd: scratch,
        env: { ...plainEnvironment, BULKHEAD_URL: url, BULKHEAD_TOKEN: token },
        encoding: 'utf8',
      }),
    );
  const tenant = unique('try-out');
  tryCommands(bulkhead, operatorToken, scratch, tenant);
  console.log('push, search, the parser sandbox and the isolation check work.');
  await tryConsole(url, operatorToken, tenant);
  console.log('The console works.');
}
