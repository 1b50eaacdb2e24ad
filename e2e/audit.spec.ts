import {
  downloadWith,
  expect,
  expectUsable,
  MARKUP,
  signInAs,
  signInAsAuditor,
  signInAsOperator,
  testInOwnDeployment,
} from './fixtures';

// These tests leave broken chains behind.
const test = testInOwnDeployment();

const integrityOf = (page) => page.getByRole('region', { name: 'Integrity' });

async function checkAgainst(page, text) {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Check saved heads' }).click();
  await (await chooser).setFiles({
    name: 'heads.json',
    mimeType: 'application/json',
    buffer: Buffer.from(text),
  });
}

test('the log shows who changed what, and Verify names a row that was tampered with', async ({
  page,
  server,
}) => {
  const { slug } = await server.tenant();
  const operator = await signInAsOperator(page, server);
  await operator.trpc.tenants.update.mutate({ tenant: slug, name: MARKUP, maxChunks: 500 });
  await page.goto('/audit');
  await page.getByRole('button', { name: 'Verify' }).click();
  await expect(integrityOf(page)).toContainText('The log is intact');
  await expectUsable(page, 'audit');

  await page.getByRole('searchbox', { name: 'Actor' }).fill(operator.email);
  await page.getByRole('combobox', { name: 'Action' }).selectOption('tenant.update');
  await expect(page.getByRole('row')).toHaveText([/Action/, new RegExp(`${slug}.*maxChunks: null → 500`)]);
  await page.getByRole('button', { name: 'tenant.update' }).click();
  await expect(page).toHaveURL(/row=/);
  // A link to a row works whatever the list under it shows.
  await page.goto(`/audit?action=user.disable&row=${new URL(page.url()).searchParams.get('row')}`);
  const change = page.getByRole('table', { name: 'Changes' }).getByRole('row', { name: /^name/ });
  await expect(change.getByRole('cell')).toHaveText(['name', slug, MARKUP]);
  await expectUsable(page, 'audit-panel');
  await page.keyboard.press('Escape');

  await server.sql("UPDATE AuditEvent SET actorName = 'someone else' WHERE chain = ? AND seq = 3", slug);
  await page.getByRole('button', { name: 'Verify' }).click();
  await expect(integrityOf(page).getByRole('alert')).toContainText(`Row 3 of ${slug} has been altered.`);
});

test('saved heads show a cut-off tail, which the chain alone cannot', async ({ page, server }) => {
  const { slug } = await server.tenant();
  await signInAs(page, await server.person({ tenant: slug, role: 'admin' }));
  await page.goto(`/t/${slug}/audit`);
  const saved = await downloadWith(page, 'Export heads');
  const [head] = JSON.parse(saved).heads;
  await checkAgainst(page, saved);
  await expect(integrityOf(page)).toContainText(
    `Checked ${head.seq} rows in 1 chain, and the heads saved in heads.json`,
  );

  await server.sql('DELETE FROM AuditEvent WHERE chain = ? AND seq = ?', slug, head.seq);
  await page.getByRole('button', { name: 'Verify' }).click();
  await expect(integrityOf(page)).toContainText(`Checked ${head.seq - 1} rows in 1 chain.`);
  await checkAgainst(page, saved);
  await expect(integrityOf(page)).toContainText(`Row ${head.seq} of ${slug} is missing.`);
  await expectUsable(page, 'tenant-audit');

  await checkAgainst(page, 'not JSON');
  await expect(integrityOf(page)).toContainText('That is not a file of chain heads');
  await checkAgainst(page, JSON.stringify({ heads: [{ ...head, chain: 'another' }] }));
  await expect(integrityOf(page)).toContainText(`That file holds no chain head of ${slug}`);
});

test('an export holds every page under one header', async ({ page, server }) => {
  const { slug } = await server.tenant();
  const copies = 5001;
  await server.sql(
    `WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ?)
     INSERT INTO AuditEvent (chain, seq, at, action, actorId, actorName, credentialId, address, requestId, target, hash)
     SELECT chain, 100 + n, at, 'filler', actorId, actorName, credentialId, address, requestId, target, hash
     FROM AuditEvent, copy WHERE chain = ? AND seq = 1`,
    copies,
    slug,
  );
  await signInAsAuditor(page, server);
  await page.goto(`/audit?chain=${slug}&action=filler&period=24h`);
  const [header, ...lines] = (await downloadWith(page, 'Export CSV')).trim().split('\r\n');
  expect(header).toMatch(/^"chain","seq"/);
  expect([lines.length, new Set(lines).size]).toEqual([copies, copies]);
});

test('a tenant picker offers the tenants beyond one page of the list', async ({ page, server }) => {
  const slugs = Array.from({ length: 201 }, (_, at) => `many-${at}`);
  for (const slug of slugs) await server.operator.trpc.tenants.create.mutate({ slug, name: slug });
  await signInAsAuditor(page, server);
  await page.goto('/audit');
  await expect(page.getByLabel('Tenant').getByRole('option', { name: /^many-/ })).toHaveCount(slugs.length);
});
