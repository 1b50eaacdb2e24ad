import { DeadlinePassed, withDeadline } from '@/server/core/deadline';
import { messageOf } from '@/server/core/errors';
import { readSettings, type Settings } from '@/server/core/settings';
import { probeDatabase } from '@/server/store/probe';
import { checkBackups } from './backups';
import { checkChroma } from './chroma';
import { checkDatabase, checkSecret, readStored } from './database';
import { checkDisk } from './disk';
import { type Finding, fault } from './finding';
import { checkModel } from './model';
import { askServer, checkServer } from './server';
import { checkSettings } from './settings';

const DEADLINE_MS = 60_000;

/** A check that throws has found a fault, for which `advice` stands. */
async function run(check: string, advice: string, look: () => Promise<Finding[]>) {
  const findings = await withDeadline(DEADLINE_MS, look).catch((error) => [
    fault(
      error instanceof DeadlinePassed ? 'There was no answer within a minute.' : messageOf(error),
      advice,
    ),
  ]);
  return findings.map((finding) => ({ check, ...finding }));
}

async function checkParts(settings: Settings) {
  const server = await askServer(settings);
  const inspection = probeDatabase(settings);
  // What cannot be read from the database is left to the database's own check to explain.
  const stored = withDeadline(DEADLINE_MS / 2, async () => readStored(settings, await inspection)).catch(
    () => undefined,
  );
  const findings = await Promise.all([
    run('server', 'Check HOST and PORT.', async () => checkServer(settings, server)),
    run('disk', 'Give the server a BULKHEAD_HOME that its user can write to.', () => checkDisk(settings)),
    run('database', 'Start the database, or correct DATABASE_URL.', async () =>
      checkDatabase(settings, await inspection),
    ),
    run('secret', "Let the server's user read the secret files in the home.", async () =>
      checkSecret(await stored),
    ),
    run('chroma', 'Start Chroma, or correct CHROMA_URL.', () =>
      checkChroma(settings, server === 'ready' || server === 'degraded'),
    ),
    run('model', 'Correct the BULKHEAD_EMBED_ settings.', async () =>
      checkModel(settings, (await stored)?.embedder),
    ),
    run(
      'backups',
      'Check BULKHEAD_BACKUP_URL, and that the server may list, write and delete there. For S3, check the AWS_ settings.',
      async () => checkBackups(settings, await stored),
    ),
  ]);
  return findings.flat();
}

/** Looks over what the server needs, whether or not it runs. It installs, migrates and mends nothing. */
export async function doctor(environment: NodeJS.ProcessEnv) {
  let settings: Settings | undefined;
  const findings = await run(
    'settings',
    'Correct it: see docs/settings.md. Nothing else was checked.',
    async () => {
      settings = readSettings(environment);
      return checkSettings(settings, environment);
    },
  );
  if (settings) findings.push(...(await checkParts(settings)));
  return { ok: findings.every(({ status }) => status !== 'fault'), findings };
}
