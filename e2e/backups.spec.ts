import { createHmac } from 'node:crypto';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { serve } from '@/test/support/http';
import { ROOT, TestServer } from '@/test/support/server';
import {
  chooseFromRowMenu,
  confirmTyping,
  confirmWith,
  expect,
  expectUsable,
  follow,
  press,
  runPreviewedRestore,
  signInAsOperator,
  testInOwnDeployment,
} from './fixtures';

const test = testInOwnDeployment({ BULKHEAD_ERASE_GRACE_HOURS: '0' });

const NEO_BUNDLE = 'test/fixtures/compat/backup-2026-01-02T03-00-00.000Z';

// Away from UTC, so that a time read in the wrong zone shows.
const ZONE = 'Asia/Tokyo';
test.use({ timezoneId: ZONE });

/** The next whole second, once it has passed, as a date and time field takes it. */
async function nextSecond() {
  const second = Math.floor(Date.now() / 1000 + 1) * 1000;
  await expect.poll(Date.now, { intervals: [50] }).toBeGreaterThan(second);
  return new Date(second).toLocaleString('sv', { timeZone: ZONE }).replace(' ', 'T').replace(/:00$/, '');
}

test('an operator backs up, drills, exports and imports, and sees a damaged backup', async ({
  page,
  server,
}) => {
  const agent = await server.tenant();
  await agent.remember('Worth keeping.');
  const damaged = await server.operator.trpc.backups.create.mutate();
  await signInAsOperator(page, server);
  await page.goto('/backups');
  const stored = page.getByRole('region', { name: 'Stored backups' });
  const report = page.getByRole('dialog', { name: 'Job report' });
  await press(page, 'Back up now');
  await expect(stored.getByRole('row', { name: 'manual' })).toHaveCount(2);
  await press(page, 'Run a drill');
  await expect(report).toContainText(/A full restore took .* s/);
  await press(report, 'Close');

  writeFileSync(join(damaged.location, 'manifest.json'), '{');
  await press(page, 'Export');
  await page.getByRole('combobox', { name: 'Tenant' }).selectOption(agent.slug);
  await confirmWith(page, 'Export');
  await expect(stored.getByRole('row', { name: 'export' })).toContainText(agent.slug);
  await expect(stored).toContainText(`${damaged.id} cannot be used`);
  await expectUsable(page, 'backups');

  const elsewhere = await TestServer.start();
  try {
    await (await elsewhere.tenant({ slug: 'newcomer' })).remember('From another deployment.');
    const { location } = await elsewhere.operator.trpc.backups.export.mutate({ tenant: 'newcomer' });
    cpSync(location, join(server.home, 'imports/moved'), { recursive: true });
  } finally {
    await elsewhere.dispose();
  }
  await press(page.getByRole('main').locator('header'), 'Import');
  await page.getByRole('radio', { name: 'moved' }).check();
  await press(page, 'Start import');
  await expect(report).toContainText(/moved.*Succeeded/);
  await expect(report.getByRole('row', { name: 'newcomer 1' })).toBeVisible();
  await press(report, 'Close');

  cpSync(join(ROOT, NEO_BUNDLE), join(server.home, 'imports/neo'), { recursive: true });
  await press(page.getByRole('main').locator('header'), 'Import');
  await page.getByRole('radio', { name: 'neo' }).check();
  await page.getByLabel('Tenant for ownerless content').selectOption(agent.slug);
  await expectUsable(page, 'import');
  await press(page, 'Start import');
  await expect(report).toContainText(/neo.*Succeeded/);
  await expect(report.getByRole('row', { name: 'acme 2 2' })).toBeVisible();
  // An erasure reports whatever is left in this folder.
  for (const name of ['moved', 'neo']) rmSync(join(server.home, 'imports', name), { recursive: true });
});

test('memories go back to a point in time, and the restore is undone', async ({ page, server }) => {
  const agent = await server.tenant();
  await agent.remember('Kept.');
  const { id } = await agent.remember('Deleted.');
  const then = await nextSecond();
  await agent.trpc.memories.remove.mutate({ id });
  await agent.remember('Later.');

  await signInAsOperator(page, server);
  await page.goto(`/backups/restore?tenant=${agent.slug}&substrate=memory`);
  const main = page.getByRole('main');
  await page.getByRole('radio', { name: 'A point in time' }).check();
  await expect(page.getByLabel('Date and time')).toHaveAccessibleDescription(new RegExp(ZONE));
  await page.getByLabel('Date and time').fill(then);
  await press(page, 'Preview');
  await expect(main).toContainText('It adds no content and removes 1 memory');
  await expect(main).toContainText('It leaves out 1 memory that users deleted');

  await page.getByRole('checkbox', { name: 'Bring back deleted memories' }).check();
  await expect(page.getByRole('button', { name: 'Restore…' })).toBeHidden();
  await press(page, 'Preview');
  await expect(main).toContainText('It adds 1 memory and removes 1 memory');
  await expect(main).toContainText('That includes 1 memory that users deleted');
  await expectUsable(page, 'restore-preview');
  await runPreviewedRestore(page, agent.slug);
  expect(await agent.remembered()).toEqual(['Deleted.', 'Kept.']);

  await press(page, 'Undo');
  await confirmWith(page, 'Undo restore');
  await expect(main).toContainText(/Undo of a restore.*Succeeded/);
  expect(await agent.remembered()).toEqual(['Kept.', 'Later.']);
});

test('an erasure ends in a report of what was checked', async ({ page, server }) => {
  const agent = await server.tenant();
  await agent.remember('To be forgotten.');
  await signInAsOperator(page, server);
  await page.goto('/tenants');
  await chooseFromRowMenu(page.getByRole('row', { name: agent.slug }), 'Erase');
  await expect(page.getByRole('alertdialog')).toContainText(/1 memory.*no grace period/);
  await confirmTyping(page, agent.slug, 'Erase now');

  await press(page.getByRole('table', { name: 'Jobs' }), 'Erasure');
  const checks = page.getByRole('list', { name: 'Checks' });
  await expect(checks).toContainText('Clean');
  await expect(checks).not.toContainText('Not clean');
  await expectUsable(page, 'erasure-report');
  await expect(agent.remembered()).rejects.toMatchObject({ data: { httpStatus: 401 } });
});

test('a webhook gets a test that its secret verifies, and a failure is shown', async ({ page, server }) => {
  const deliveries = [];
  const receiver = await serve(async (request, response) => {
    deliveries.push({ headers: request.headers, body: await text(request) });
    response.writeHead(deliveries.length === 1 ? 204 : 500).end();
  });
  try {
    await signInAsOperator(page, server);
    await page.goto('/alerts');
    await follow(page, 'Webhooks');
    await press(page, 'New webhook');
    await page.getByLabel('Name').fill('On call');
    await page.getByLabel('URL').fill('not a URL');
    await press(page, 'Add webhook');
    await expect(page.getByLabel('URL')).toHaveAccessibleDescription(/http or https/);
    await page.getByLabel('URL').fill(`${receiver.url}/hidden-path`);
    await press(page, 'Add webhook');
    const secret = await page.getByText(/^whsec_/).innerText();
    await press(page, 'Done');
    await expect(page.locator('body')).not.toContainText(/whsec_|hidden-path/);

    const row = page.getByRole('row', { name: 'On call' });
    await press(row, 'Test');
    await expect(row).toContainText('Delivered');
    const [{ headers, body }] = deliveries;
    const signature = createHmac('sha256', Buffer.from(secret.slice('whsec_'.length), 'base64'))
      .update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`)
      .digest('base64');
    expect(headers['webhook-signature']).toBe(`v1,${signature}`);
    await press(row, 'Test');
    await expect(row).toContainText('It answered 500');
    await expectUsable(page, 'webhooks');

    await chooseFromRowMenu(row, 'Remove');
    await confirmWith(page, 'Remove webhook');
    await expect(page.getByText('No webhooks yet')).toBeVisible();
  } finally {
    receiver.close();
  }
});
