import { join } from 'node:path';
import { approved, BY_LINE, newKey, parserPackage, pushTo, submit } from '@/test/support/parsers';
import { ROOT } from '@/test/support/server';
import {
  chooseFromRowMenu,
  confirmWith,
  expect,
  expectUnavailable,
  expectUsable,
  MARKUP,
  signInAs,
  test,
} from './fixtures';

const upload = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const button = (page, name) => page.getByRole('button', { name, exact: true });

test('a submission runs only between its approval and its revocation', async ({ page, server }) => {
  const agent = await server.tenant();
  const admin = await server.person({ tenant: agent.slug, role: 'admin' });
  const operator = await server.person({ deploymentRole: 'operator' });
  const push = async () =>
    (await pushTo(agent, 'lines', { 'harbour.log': 'The pilot boards at dawn.\n' })).errors.map(
      ({ code }) => code,
    );
  const first = await approved(server, agent, parserPackage());
  await admin.trpc.tenantParsers.withdraw.mutate({ tenant: agent.slug, id: first.id });

  const next = parserPackage({
    version: '1.1.0',
    source: `// Trimmed.\u2028\n${BY_LINE.replace('content: line', 'content: line.trim()')}`,
  });
  await signInAs(page, admin);
  await page.goto(`/t/${agent.slug}/parsers`);
  await button(page, 'Submit a parser').click();
  await page.getByLabel('Manifest').setInputFiles(upload('parser.json', '{"id": "Lines"}'));
  await page.getByLabel('Bundle').setInputFiles(upload('parser.js', next.source));
  await page.getByLabel('Samples').setInputFiles(upload('sample.log', `The tide turns.\n${MARKUP}\n`));
  await button(page, 'Submit').click();
  await expect(page.getByLabel('Manifest')).toHaveAccessibleDescription(/id: must be 1 to 64/);
  await expectUsable(page, 'parser-submit');
  await page.getByLabel('Manifest').setInputFiles(upload('parser.json', next.manifest));
  await button(page, 'Submit').click();
  const row = page.getByRole('row', { name: /lines 1\.1\.0/ });
  await expect(row).toContainText('Awaiting review');
  expect(await push()).toEqual(['KB_PARSER_NOT_REGISTERED']);

  await signInAs(page, operator);
  await page.goto('/overview');
  await expect(page.getByRole('link', { name: /^Parsers \d+$/ })).toBeVisible();
  const concern = page.getByRole('listitem').filter({ hasText: /parsers? awaits? review/ });
  await expect(concern.getByRole('link')).toHaveAttribute('href', '/parsers');
  await expectUsable(page, 'overview-parsers');
  await page.goto(`/parsers?tenant=${agent.slug}`);
  await row.getByRole('link').click();
  await expect(page.getByRole('main')).toContainText(admin.email);
  await expect(page.getByRole('deletion')).toContainText(['content: line }', '1.0.0']);
  await expect(page.getByRole('insertion')).toContainText(['‹U+2028›', 'line.trim()', '1.1.0']);
  await expect(page.getByRole('region', { name: 'Dry run' })).toContainText(/2 chunks · \d+ ms · 16 MiB/);
  await expectUsable(page, 'parser-review');
  await button(page, 'Source').click();
  await expect(page.getByText('export', { exact: true })).toHaveAttribute('style', /color/);
  await button(page, 'Approve').click();
  await confirmWith(page, 'Approve');
  expect(await push()).toEqual([]);
  expect(await agent.search('pilot')).toMatchObject([{ sourcePath: 'harbour.log', name: 'line 1' }]);

  await button(page, 'Revoke').click();
  await page.getByLabel('Reason').fill('It drops blank lines.');
  await confirmWith(page, 'Revoke');
  expect(await push()).toEqual(['KB_PARSER_NOT_REGISTERED']);
  await expect(page.getByRole('table', { name: 'Files that it produced' })).toContainText(
    `${agent.slug}repo11`,
  );
  await expectUsable(page, 'parser-revoked');
  const reviewUrl = page.url();

  await signInAs(page, admin);
  await page.goto(`/t/${agent.slug}/parsers`);
  await expect(row).toContainText(/It drops blank lines.*Revoked/);
  await expectUsable(page, 'tenant-parsers');
  await row.getByRole('button', { name: /^lines/ }).click();
  await expect(page.getByRole('link', { name: 'harbour.log' })).toBeVisible();
  await expectUsable(page, 'tenant-parser');

  await signInAs(page, operator);
  await page.goto(reviewUrl);
  await button(page, 'Remove files').click();
  await page.getByLabel(/to confirm/).fill('lines');
  await confirmWith(page, 'Remove files');
  expect(await agent.search('pilot')).toEqual([]);
});

test('an operator installs, trusts and rejects, but does not approve their own', async ({ page, server }) => {
  const [agent, key] = [await server.tenant(), newKey()];
  const operator = Object.assign(await server.person({ deploymentRole: 'operator' }), { slug: agent.slug });
  await server.person({ deploymentRole: 'operator' });
  await operator.trpc.members.join.mutate({ tenant: agent.slug, role: 'writer' });
  const own = await submit(
    operator,
    parserPackage({ id: 'own', source: 'export default () => process.env;' }),
  );
  await signInAs(page, operator);
  await page.goto('/parsers');

  await button(page, 'Trust a key').click();
  await page.getByLabel('Name').fill('Harbour tools');
  await page.getByLabel('Public key', { exact: true }).fill(key.publicKey);
  await page.getByLabel('Tenants', { exact: true }).fill(agent.slug);
  await button(page, 'Trust').click();
  const keyRow = page.getByRole('row', { name: /Harbour tools/ });
  await expect(keyRow).toContainText(agent.slug);
  await submit(agent, key.sign(parserPackage({ id: 'tides' })));

  await button(page, 'Install a parser').click();
  await page.getByLabel('Manifest').setInputFiles(join(ROOT, 'examples/parsers/notebook/parser.json'));
  await page.getByLabel('Bundle').setInputFiles(join(ROOT, 'examples/parsers/notebook/parser.js'));
  await button(page, 'Install').click();
  await expect(page.getByRole('row', { name: /jupyter-notebook/ })).toContainText(/Every tenant.*Approved/);
  const signedRow = page.getByRole('row', { name: /tides/ });
  await expect(signedRow).toContainText(/Signed by a publisher.*Approved/);
  await expectUsable(page, 'parsers');
  await chooseFromRowMenu(keyRow, 'Remove');
  await confirmWith(page, 'Remove key');
  await expect(signedRow).toContainText('Disabled');

  await page.goto(`/parsers/${own.id}`);
  await expectUnavailable(button(page, 'Approve'), /another operator/);
  await expect(page.getByRole('region', { name: 'Dry run' })).toContainText("'process' is not defined");
  await button(page, 'Reject').click();
  await page.getByLabel('Reason').fill('It reads the environment.');
  await confirmWith(page, 'Reject');
  await expect(page.getByRole('main')).toContainText('RejectedIt reads the environment.');
});
