import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { commitAll, git, writeFiles } from '@/test/support/folders';
import { startGitHost } from '@/test/support/git-host';
import { scratchFolder } from '@/test/support/server';
import { openAlerts, wipeRows } from '@/test/support/wipes';
import {
  chooseFromRowMenu,
  confirmWith,
  expect,
  expectUsable,
  follow,
  MARKUP,
  press,
  signInAs,
  signInAsAuditor,
  signInAsOperator,
  testInOwnDeployment,
} from './fixtures';

const ACCESS_TOKEN = 'plover-lantern-token';

const test = testInOwnDeployment().extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  host: async ({}, use) => {
    const scratch = scratchFolder();
    const repository = join(scratch, 'harbour');
    const notes = Array.from({ length: 20 }, (_, at) => [`notes/${at}.md`, `Berth ${at} is free.`]);
    writeFiles(repository, { 'tides.md': 'The tide turns.', ...Object.fromEntries(notes) });
    git(repository, 'init');
    const revision = commitAll(repository);
    const host = await startGitHost(repository, scratch, ACCESS_TOKEN);
    await use({ ...host, repository, revision });
    host.close();
    rmSync(scratch, { recursive: true });
  },
});

test('a remote is added, pulled, re-synced and removed', async ({ page, server, host }) => {
  const { slug: tenant } = await server.tenant();
  const admin = await server.person({ tenant, role: 'admin' });
  await signInAs(page, admin);
  await page.goto(`/t/${tenant}`);
  await follow(page, 'Git remotes');
  await expect(page.getByRole('main')).toContainText('BULKHEAD_GIT_HOSTS');
  await expectUsable(page, 'remotes-no-host');

  await server.restart(host.settings);
  await page.reload();
  await press(page, 'New remote');
  const url = page.getByLabel('URL', { exact: true });
  await expect(url).toHaveAccessibleDescription(new RegExp(host.settings.BULKHEAD_GIT_HOSTS));
  await url.fill(host.url.replace('https', 'http'));
  await page.getByLabel('Repo', { exact: true }).fill('harbour');
  await page.getByLabel('Access token').fill(ACCESS_TOKEN);
  await press(page, 'Add remote');
  await expect(url).toHaveAccessibleDescription(/must be an https URL/);
  await expectUsable(page, 'remote-add');
  await url.fill(host.url);
  await press(page, 'Add remote');
  await expect(page.getByRole('dialog')).toContainText(/[0-9a-f]{48}.*\/remotes\/remote_\w+\/webhook/);
  await expectUsable(page, 'remote-added');
  await press(page, 'Done');
  const row = page.getByRole('row', { name: /^harbour/ });
  await expect(row).toContainText(new RegExp(`Every hour.*Pulled.*${host.revision.slice(0, 8)}`));

  await admin.trpc.remotes.create.mutate({ tenant, repoSlug: MARKUP, url: host.url, branch: 'main' });
  rmSync(join(host.repository, 'notes'), { recursive: true });
  const emptied = commitAll(host.repository);
  await press(row, 'Pull now');
  await expect(row).toContainText('It would delete 20 of the 21 files');
  await expect(page.getByRole('row', { name: MARKUP })).toContainText('refused the credentials');
  await expectUsable(page, 'remotes');
  await press(row, 'Allow deletions…');
  await confirmWith(page, 'Pull and delete');
  await expect(row).toContainText(emptied.slice(0, 8));

  await openAlerts(server);
  await wipeRows(server, tenant, 'kb');
  await openAlerts(server);
  await signInAsAuditor(page, server);
  await page.goto('/alerts/resync');
  await follow(page, 'git remote');
  await expect(row).toBeVisible();
  await expect(page.getByRole('button', { name: /New remote|Pull now|Actions for/ })).toHaveCount(0);

  await signInAsOperator(page, server);
  await page.goto('/alerts/resync');
  await expect(page.getByRole('button', { name: 'Pull now' })).toBeVisible();
  await expectUsable(page, 'resync-pull');
  await press(page, 'Pull now');
  await expect(page.getByText('Every repo is in sync')).toBeVisible();

  await page.goto(`/t/${tenant}/remotes`);
  await chooseFromRowMenu(row, 'Remove');
  await confirmWith(page, 'Remove remote');
  await expect(row).toBeHidden();
});
