import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { countBy } from 'es-toolkit';
import { systemGrant } from '@/server/auth/grants';
import { knownSecrets } from '@/server/auth/secrets';
import { storedOwner } from '@/server/backup/owned-target';
import { JOURNAL_FOLDER } from '@/server/backup/vault';
import { counted } from '@/server/core/counted';
import { sealer } from '@/server/core/sealed';
import type { Settings } from '@/server/core/settings';
import { modelChoiceKeeper } from '@/server/ingest/model-choice';
import type { Inspection } from '@/server/store/engines/inspection';
import { shownAddress } from '@/server/store/probe';
import { openStore } from '@/server/store/store';
import { hasHistory } from './backups';
import { type Finding, fault, ok, warning } from './finding';

const RESTORE = 'Stop the server and run: bulkhead restore --latest --yes';

export async function checkDatabase(
  settings: Settings,
  { engine, version, state }: Inspection,
): Promise<Finding[]> {
  const name = `${`${engine} ${version}`.trim()} at ${shownAddress(settings)}`;
  if (state === 'current') return [ok(`${name} is up to date.`)];
  if (state === 'damaged') return [fault(`${name} is corrupt.`, RESTORE)];
  if (state === 'ahead')
    return [fault(`${name} is from a later Bulkhead.`, 'Run that version, or a later one.')];
  if (state === 'behind')
    return [warning(`${name} is from an earlier Bulkhead.`, 'Take a backup: the next start migrates it.')];
  const journal = await readdir(join(settings.home, JOURNAL_FOLDER)).catch(() => []);
  if (journal.length > 0 || (await hasHistory(settings).catch(() => false)))
    return [
      fault(
        `${name} is ${state}, though there are backups or a journal.`,
        `Correct DATABASE_URL, or restore. ${RESTORE}`,
      ),
    ];
  return [
    warning(
      `${name} is ${state}.`,
      'The first start sets it up. If there has been one, set BULKHEAD_HOME and DATABASE_URL as the server has them.',
    ),
  ];
}

/** What other checks need from the database. One that is not current stays shut, because opening would migrate it. */
export async function readStored(settings: Settings, { state }: Inspection) {
  if (state !== 'current') return undefined;
  const { current, ...others } = knownSecrets(settings);
  // With none, the next start makes one, which opens nothing either.
  const seals = sealer({ current: current ?? 'none', ...others });
  const grant = systemGrant('host.doctor');
  const store = await openStore(settings);
  try {
    const credentials = await Promise.all(
      (await store.sealedValues(grant).all()).map(async ({ sealed, ...place }) => ({
        ...place,
        under: (await seals.inspect(sealed))?.under ?? ('unknown' as const),
      })),
    );
    const embedder = await modelChoiceKeeper(store, settings, seals, grant).active();
    return { credentials, embedder, owner: await storedOwner(store.notes) };
  } finally {
    await store.close();
  }
}

export function checkSecret(stored: Awaited<ReturnType<typeof readStored>>): Finding[] {
  if (!stored) return [];
  const { current = 0, second = 0, retired = 0 } = countBy(stored.credentials, ({ under }) => under);
  const lost = stored.credentials.filter(({ under }) => under === 'unknown');
  const some = (count: number) => counted(count, 'stored credential');
  const examples = lost
    .slice(0, 5)
    .map(({ table, id, tenantId }) => `${table} ${id}${tenantId ? ` of ${tenantId}` : ''}`);
  const findings = [
    lost.length > 0 &&
      fault(
        `No known secret opens ${some(lost.length)}, such as ${examples.join(', ')}.`,
        'Put the earlier secret in BULKHEAD_RETIRED_SECRETS and restart, or add them again.',
      ),
    second + retired > 0 &&
      warning(
        `Only another secret than the current one opens ${some(second + retired)}.`,
        'Keep that secret. A server that starts with it retired reseals them.',
      ),
  ].filter((finding) => finding !== false);
  return findings.length > 0
    ? findings
    : [ok(`The current secret opens all that is sealed: ${some(current)}.`)];
}
