import {
  confirmTyping,
  confirmWith,
  expect,
  expectUnavailable,
  expectUsable,
  follow,
  MARKUP,
  press,
  signInAs,
  test,
} from './fixtures';

test('a member browses, searches and deletes memories, and markup stays text', async ({ page, server }) => {
  const stranger = await server.tenant();
  const tenant = stranger.slug;
  const member = await server.person({ tenant, role: 'admin' });
  const issued = await member.trpc.tokens.create.mutate({
    tenant,
    identity: 'scout',
    scopes: ['memory:read', 'memory:write'],
  });
  const scout = server.as(issued.token);
  await scout.remember('The invoice job deadlocks when two workers take the same lock.', {
    sessionId: 'billing',
  });
  await scout.remember(MARKUP, { sessionId: 'billing', prompt: MARKUP });
  await scout.trpc.summaries.save.mutate({
    sessionId: 'billing',
    title: `Billing ${MARKUP}`,
    summary: 'Found a deadlock.',
    technologies: ['Postgres'],
    quality: 80,
  });
  await member.remember('Mine alone.', { tenant, sessionId: 'notes' });
  await stranger.remember('Releases go out on Tuesdays.', { sessionId: 'releases', visibility: 'team' });
  await stranger.remember('A private deadlock.', { sessionId: 'hidden' });

  await signInAs(page, member);
  await page.goto(`/t/${tenant}`);
  await follow(page, 'Memories');
  const sessions = page.getByRole('table', { name: 'Sessions' }).locator('tbody tr');
  await expect(sessions).toHaveText([/releases.*The team/, /notes.*You/, /Billing <img.*Agent scout/]);
  await expectUsable(page, 'memories');
  await page.getByLabel('Owner').selectOption('Agent scout');
  await expect(sessions).toHaveText([/billing/]);

  await page.getByRole('searchbox').fill('deadlock');
  const hits = page.getByRole('region', { name: 'Matching memories' });
  await expect(hits.locator('mark')).toHaveText(['deadlock']);
  await expect(page.getByRole('region', { name: 'Matching summaries' }).locator('mark')).toHaveText([
    'deadlock',
  ]);
  await expect(hits).not.toContainText('A private');
  await expectUsable(page, 'memory-search');

  await press(hits.getByRole('article').first(), 'Open session');
  await expect(page).toHaveURL(/session=billing/);
  await page.reload();
  const panel = page.getByRole('dialog', { name: 'billing' });
  await expect(panel.getByRole('article')).toContainText(['Found a deadlock', 'invoice job', MARKUP]);
  await expect(panel.locator('img')).toHaveCount(0);
  await expectUsable(page, 'memory-session');

  await press(panel.getByRole('article').last(), 'Delete memory');
  await confirmWith(page, 'Delete memory');
  await expect(panel.getByRole('article', { name: 'Memory' })).toHaveCount(1);
  await press(panel, 'Delete session');
  await expect(page.getByRole('alertdialog')).toContainText('1 memory and its summary');
  await confirmTyping(page, 'billing', 'Delete session');
  await expect(panel).toBeHidden();
  expect(await scout.remembered()).toEqual(['Releases go out on Tuesdays.']);

  await signInAs(page, await server.person({ tenant, role: 'reader' }));
  await page.goto(`/t/${tenant}/memories`);
  await expect(sessions).toHaveText([/releases/]);
  await press(page, 'releases');
  await expectUnavailable(page.getByRole('button', { name: 'Delete session' }), /writer role/);
});
