import { startMockEmbedder } from '@/test/support/embedder';
import {
  confirmWith,
  expect,
  expectUnavailable,
  expectUsable,
  follow,
  press,
  signInAs,
  signInAsAuditor,
  signInAsOperator,
  testInOwnDeployment,
} from './fixtures';

const test = testInOwnDeployment().extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  embedder: async ({}, use) => {
    const embedder = await startMockEmbedder();
    await use(embedder);
    await embedder.close();
  },
});

test('an operator changes the model, and an auditor watches', async ({ page, server, embedder }) => {
  await (await server.tenant()).push({ 'a.md': 'The pier freezes.', 'b.md': 'Bread rises.' });
  const url = embedder.settings.BULKHEAD_EMBED_URL;
  const main = page.getByRole('main');
  async function askForChange() {
    await press(page, 'Change model');
    await page.getByRole('radio', { name: 'OpenAI-compatible' }).check();
    await page.getByLabel('Model', { exact: true }).fill('wider');
    await page.getByLabel('URL').fill(url);
    await page.getByLabel('API key').fill('plover-lantern-key');
    await press(page, 'Change model…');
  }

  const operator = await signInAsOperator(page, server);
  await page.goto('/overview');
  await follow(page, 'Embedding model');
  await expect(main).toContainText('it stays on this server');
  await askForChange();
  await expect(page.getByRole('alertdialog')).toContainText(
    `Every tenant's text is sent to ${new URL(url).host}`,
  );
  await expect(page.getByRole('alertdialog')).toContainText("every tenant's audit log");
  await expectUsable(page, 'model-confirm');
  embedder.fault = () => 404;
  await confirmWith(page, 'Send text and change');
  await expect(page.getByLabel('Model', { exact: true })).toHaveAccessibleDescription(
    'The embedder answered 404.',
  );
  await expectUsable(page, 'model-change');

  // It passes the server's trial request, and then fails on real text.
  embedder.fault = ([text]) => text !== 'A test.' && 401;
  await press(page, 'Change model…');
  await confirmWith(page, 'Send text and change');
  await expect(main).toContainText(/0 of 2.*answered 401/);
  await expectUsable(page, 'model-progress');

  await signInAsAuditor(page, server);
  await page.reload();
  for (const name of ['Change model', 'Cancel change'])
    await expectUnavailable(page.getByRole('button', { name }), /Only an operator/);

  await signInAs(page, operator);
  await page.reload();
  await press(page, 'Cancel change');
  await confirmWith(page, 'Cancel change');
  await expect(main).not.toContainText('wider');

  embedder.fault = () => undefined;
  await askForChange();
  await confirmWith(page, 'Send text and change');
  await expect(main).toContainText(/Active modelProviderOpenAI-compatibleModelwider/);
  await expect(main).not.toContainText('Next model');
});
