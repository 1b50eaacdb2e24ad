import {
  chooseFromRowMenu,
  confirmWith,
  downloadWith,
  expect,
  expectUnavailable,
  expectUsable,
  MARKUP,
  signInAs,
  signInAsOperator,
  test,
} from './fixtures';

const FORMULA = '=SUM(1+1)';

const pushClaiming = (agent, claim) =>
  agent.push({}, { files: [{ sourcePath: 'note.md', content: 'A note.', ...claim }] });

test('an operator reviews events and responds to their sender', async ({ page, server }) => {
  const agent = await server.tenant();
  const { slug } = agent;
  await pushClaiming(agent, { originAgentIdentity: MARKUP });
  await agent.push({ 'note.md': 'A note.' }, { visibility: 'public', tenantId: 'neo-shared' });
  for (let repeat = 0; repeat < 3; repeat++) await pushClaiming(agent, { tenantId: 'rival' });
  await signInAsOperator(page, server);
  await page.goto(`/spoofs?tenant=${slug}`);
  const row = page.getByRole('row', { name: 'Claimed rival' });
  await expect(row.getByRole('cell')).toContainText([
    `True ${slug}`,
    'tenantId',
    'Overwritten',
    '127.0.0.1',
    /^3$/,
    'Open',
  ]);
  await expect(page.getByRole('row', { name: MARKUP })).toBeVisible();
  await expectUsable(page, 'spoofs');

  await row.getByRole('button', { name: 'Claimed rival' }).click();
  await expect(page).toHaveURL(/event=/);
  await page.reload();
  const panel = page.getByRole('dialog', { name: 'Spoof event' });
  await panel.getByRole('button', { name: 'Mark reviewed' }).click();
  await page.getByLabel('Note').fill(`A stale CI setting ${MARKUP}`);
  await confirmWith(page, 'Mark reviewed');
  await expect(panel).toContainText(`A stale CI setting ${MARKUP}`);
  await expectUsable(page, 'spoof-panel');

  await panel.getByRole('button', { name: 'Switch to reject' }).click();
  await confirmWith(page, 'Switch to reject');
  expect((await pushClaiming(agent, { tenantId: 'rival' })).errors).toMatchObject([
    { code: 'KB_TENANT_SPOOF_REJECTED' },
  ]);
  await panel.getByRole('button', { name: 'Revoke token' }).click();
  await confirmWith(page, 'Revoke token');
  await expect(agent.search('note')).rejects.toThrow(/revoked/);
  await panel.getByRole('button', { name: 'Suspend tenant' }).click();
  await page.getByLabel('to confirm').fill(slug);
  await confirmWith(page, 'Suspend');
  await expect(panel.getByRole('button', { name: 'Resume tenant' })).toBeVisible();
  await panel.getByRole('button', { name: 'Close' }).click();

  await page.getByLabel('Status').selectOption('Open');
  await expect(page.getByRole('row', { name: 'Reviewed' })).toHaveCount(0);
  await page.getByRole('button', { name: 'Mark page reviewed' }).click();
  await expect(page.getByRole('alertdialog', { name: 'Mark 4 events reviewed?' })).toBeVisible();
  await confirmWith(page, 'Mark reviewed');
  await expect(page.getByText('No matches')).toBeVisible();
});

test("a tenant's admin sees and exports its own events only, with formulas as text", async ({
  page,
  server,
}) => {
  const [own, foreign] = [await server.tenant(), await server.tenant()];
  await pushClaiming(own, { originAgentIdentity: FORMULA });
  await pushClaiming(await server.agent(own.slug), { tenantId: 'by-a-second-agent' });
  await pushClaiming(foreign, { tenantId: 'by-another-tenant' });
  await signInAs(page, await server.person({ tenant: own.slug, role: 'admin' }));
  await page.goto(`/t/${own.slug}/spoofs?tenant=${foreign.slug}`);
  const events = page.getByRole('table', { name: 'Spoof events' }).getByRole('button', { name: /^Claimed/ });
  await expect(events).toContainText(['by-a-second-agent', FORMULA]);
  await expect(events).toHaveCount(2);
  await expectUnavailable(page.getByRole('button', { name: 'Mark page reviewed' }), /Only an operator/);
  await expectUsable(page, 'tenant-spoofs');

  await chooseFromRowMenu(page.getByRole('row', { name: FORMULA }), 'Show only this credential');
  await expect(events).toHaveCount(1);
  const [, ...lines] = (await downloadWith(page, 'Export CSV')).trim().split('\r\n');
  expect(lines).toEqual([expect.stringContaining(`,"'${FORMULA}",`)]);

  await page.goto('/spoofs');
  await expect(page.getByRole('heading', { name: 'No access' })).toBeVisible();
});
