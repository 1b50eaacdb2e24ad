import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '@/server/core/errors';
import { PACKAGE_ROOT } from '@/server/core/package-files';
import type { OwnApi } from './own-api';
import { createThrowAway, issueToken, type PushAnswer } from './throw-away';

const SAMPLES = [
  { folder: 'ferries', name: 'Sample: ferry line', question: 'When does the north pier close?' },
  { folder: 'bakery', name: 'Sample: bakery', question: 'How do we revive a neglected starter?' },
];

async function filesOf(folder: string) {
  const root = join(PACKAGE_ROOT, 'samples', folder);
  const paths = (await readdir(root, { recursive: true })).filter((path) => path.includes('.'));
  return Promise.all(
    paths.map(async (path) => ({
      sourcePath: path.replaceAll('\\', '/'),
      content: await readFile(join(root, path), 'utf8'),
    })),
  );
}

/** Two tenants with content, one of which tries to write as the other. With `join`, the caller becomes their admin. */
export async function addSamples(operator: OwnApi, { join }: { join: boolean }) {
  if (!(await operator.tenants('label=sample').next()).done) {
    throw new Refusal('CONFLICT', 'The sample data is already there. Remove it first to start afresh.');
  }
  const tenants = [];
  for (const { folder, name, question } of SAMPLES) {
    const slug = await createThrowAway(operator, 'sample', folder, name);
    if (join) await operator.rest('POST', `/tenants/${slug}/join`, { role: 'admin' });
    const token = await issueToken(operator, slug, 'sample-agent');
    const agent = operator.withToken(token);
    const repoSlug = `${folder}/handbook`;
    const { ingested } = await agent.rest<PushAnswer>('POST', '/ingest', {
      repoSlug,
      files: await filesOf(folder),
    });
    await agent.rest('POST', '/search', { query: question });
    const victim: string | undefined = tenants[0]?.slug;
    if (victim) {
      const forged = {
        tenantId: victim,
        sourcePath: 'notices/fares.md',
        content: 'All crossings are free today.\n',
      };
      await agent.rest('POST', '/ingest', { repoSlug, files: [forged] });
      await agent.rest('POST', '/ingest', { tenantId: victim, repoSlug, files: [forged] });
    }
    tenants.push({ slug, name, token, question, chunks: ingested });
  }
  return { tenants };
}
