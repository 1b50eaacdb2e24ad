import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, removeFromHome, wipeRows } from '@/test/support/wipes';
import {
  confirmTyping,
  confirmWith,
  expect,
  expectUnavailable,
  expectUsable,
  follow,
  press,
  runPreviewedRestore,
  signInAsAuditor,
  signInAsOperator,
  submitSignIn,
  testInOwnDeployment,
} from './fixtures';

const test = testInOwnDeployment({ BULKHEAD_WATCH_SECONDS: '1' });

const FILES = { 'notes.md': 'Invoices are sent on the first of the month.' };
const MEMORIES = ['Backups run at night.', 'The staging key rotates monthly.'];

const alertOf = (page, { slug }) =>
  page.getByRole('list', { name: 'Open alerts' }).getByRole('listitem').filter({ hasText: slug });

async function wipeFolder(server, name) {
  await server.stop();
  await removeFromHome(server, name);
  await server.start();
}

/** One memory is in a backup, and the other in the journal only. */
async function tenantWithMemories(server) {
  const agent = await server.tenant();
  await agent.remember(MEMORIES[0], { visibility: 'team' });
  await server.operator.trpc.backups.create.mutate();
  await agent.remember(MEMORIES[1], { visibility: 'team' });
  return agent;
}

test('a deleted index heals itself, and says so at the severity that was set', async ({ page, server }) => {
  const agent = await server.tenant();
  await agent.push(FILES);
  await signInAsOperator(page, server);
  await page.goto('/alerts/severities');
  const severity = page.getByLabel('Knowledge base index lost');
  await expect(severity).toHaveValue('info');
  await severity.selectOption('Warning');
  await expect(severity).toHaveValue('warning');
  await expectUsable(page, 'alert-severities');

  await wipeFolder(server, 'index');
  await page.goto('/alerts');
  await press(page, 'Check now');
  const alert = alertOf(page, agent);
  await expect(alert).toHaveText(/^Warning.*index lost: it heals itself.*nothing is lost/);
  await expect
    .poll(() => agent.search('when is billing', { mode: 'vector' }))
    .toMatchObject([{ sourcePath: 'notes.md' }]);

  await press(alert, 'Acknowledge');
  await expect(alert).toContainText('Acknowledged by');
  await press(alert, 'Silence');
  await confirmWith(page, 'Silence');
  await expect(alert).toContainText('Silenced until');
  await press(alert, 'Resolve');
  await confirmWith(page, 'Resolve');
  await expect(alert).toBeHidden();
});

test('lost knowledge base rows raise a warning, and the board clears as the push arrives', async ({
  page,
  server,
}) => {
  const agent = await server.tenant();
  await agent.push(FILES);
  await signInAsOperator(page, server);
  await page.goto('/alerts');
  await wipeRows(server, agent.slug, 'kb');
  await expect(alertOf(page, agent)).toHaveText(/^Warning.*orchestrate re-syncs/);

  await follow(alertOf(page, agent), 'Open the re-sync board');
  const board = page.getByRole('list', { name: `Repos of ${agent.slug}` });
  await expect(board).toContainText('1 of 1 chunk missing');
  await expect(board).toContainText(`push --tenant ${agent.slug} --repo repo`);
  await expectUsable(page, 'resync-board');
  await agent.push(FILES, { manifestSnapshot: { pathsAfterPush: Object.keys(FILES) } });
  await expect(page.getByText('Every repo is in sync')).toBeVisible();
  await follow(page, 'Resolved');
  await expect(page.getByRole('row', { name: agent.slug })).toContainText('Its cause went away');
  await expectUsable(page, 'alerts-resolved');
});

test('lost memories raise an emergency that leads to their restore', async ({ page, server }) => {
  const agent = await tenantWithMemories(server);
  await signInAsOperator(page, server);
  await page.goto('/overview');
  await wipeRows(server, agent.slug, 'memory');
  const gravest = page.getByRole('list', { name: 'Needs attention' }).getByRole('listitem').first();
  await expect(gravest).toHaveText(/Amnesia event.*Critical/);
  await expect(page.getByRole('link', { name: /^Alerts\s*1/ })).toBeVisible();

  await follow(page, 'Open alerts');
  await expect(alertOf(page, agent)).toHaveText(/^Critical.*2 of 2 acknowledged/);
  await expectUsable(page, 'alerts');
  await follow(alertOf(page, agent), 'Restore memories');
  await expect(page.getByLabel('Tenant', { exact: true })).toHaveValue(agent.slug);
  await expect(page.getByRole('radio', { name: 'Memories', exact: true })).toBeChecked();
  await press(page, 'Preview');
  await expect(page.getByRole('main')).toContainText('It adds 2 memories and removes nothing');
  await runPreviewedRestore(page, agent.slug);
  expect(await agent.remembered()).toEqual(MEMORIES);

  await page.goto('/alerts/resolved');
  await expect(page.getByRole('row', { name: agent.slug })).toContainText('Amnesia event');
});

test('an auditor cannot touch an alert, and an operator has to accept the loss', async ({ page, server }) => {
  const agent = await tenantWithMemories(server);
  await wipeRows(server, agent.slug, 'memory');
  await signInAsAuditor(page, server);
  await page.goto('/alerts');
  await expect(alertOf(page, agent)).toBeVisible();
  for (const name of ['Check now', 'Acknowledge', 'Silence', 'Resolve'])
    await expectUnavailable(page.getByRole('button', { name }), /Only an operator/);
  await server.operator.trpc.backups.create.mutate();
  await follow(page, 'Backups');
  await expect(page.getByRole('row', { name: 'manual' }).first()).toContainText('Taken after a loss');
  await page.goBack();
  await follow(page, 'Severities');
  await expect(page.getByRole('row', { name: 'Amnesia event' })).toContainText('Critical');
  await expect(page.getByRole('main').getByRole('combobox')).toHaveCount(0);
  await follow(page, 'Webhooks');
  await expectUnavailable(page.getByRole('button', { name: 'New webhook' }), /Only an operator/);

  const operator = await signInAsOperator(page, server);
  await page.goto('/alerts');
  await press(alertOf(page, agent), 'Resolve');
  await expect(page.getByRole('alertdialog')).toContainText('Resolving it now gives them up');
  await confirmTyping(page, agent.slug, 'Accept the loss');
  expect(await operator.trpc.alerts.check.query()).toMatchObject({ critical: 0 });
});

test('a deleted database is restored from the printed link, from a chosen backup and past a gap', async ({
  page,
  server,
}) => {
  const agent = await tenantWithMemories(server);
  const member = await server.person({ tenant: agent.slug, role: 'reader' });
  const holed = await server.tenant();
  const older = await server.operator.trpc.backups.create.mutate();
  for (const text of ['In the gap.', 'After the gap.']) await holed.remember(text);
  await server.operator.trpc.backups.create.mutate();
  await server.stop();
  for (const file of filesUnder(join(server.home, 'journal', holed.slug)))
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^.*In the gap\..*\n/m, ''));
  await wipeFolder(server, 'db');

  await page.goto('/');
  await expect(page.getByRole('heading', { name: 'Bulkhead is waiting to be restored' })).toBeVisible();
  await page.goto('/recover#not-the-code');
  await expect(page.getByText('Open the link that the server printed')).toBeVisible();

  await page.goto(server.recoveryUrl);
  await expect(page.getByRole('list', { name: 'Backups' })).toContainText('manual');
  await page.getByText('Advanced').click();
  await page.getByLabel('Base backup').selectOption(older.id);
  await press(page, 'Preview');
  await expect(page.getByText(/lacks entries.*nothing was changed/)).toBeVisible();
  await page.getByRole('checkbox', { name: 'Skip gaps in the journal' }).check();
  await press(page, 'Preview');
  await expect(page.getByRole('main')).toContainText(
    new RegExp(`Ready to restore.*has gaps.*${holed.slug} lacks.*backup ${older.id}`),
  );
  await expectUnavailable(page.getByRole('button', { name: 'Restore' }), /Type the word/);
  await expectUsable(page, 'recover');
  await page.getByLabel('to confirm').fill('restore');
  await press(page, 'Restore');

  await expect(page).toHaveURL('/sign-in');
  await submitSignIn(page, member.email);
  await follow(page, 'Memories');
  await press(page, 'session');
  await expect(page.getByRole('article')).toContainText(MEMORIES);
  expect(await holed.remembered()).toEqual(['After the gap.']);
});
