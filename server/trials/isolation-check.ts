import { messageOf } from '@/server/core/errors';
import { HOUR_MS } from '@/server/core/time';
import { isolationTrials, type Party, type Trial } from './isolation-trials';
import type { OwnApi } from './own-api';
import { createThrowAway, issueToken, randomWord, removeLabelled, removeThrowAway } from './throw-away';

/** Holds only if every tenant's vector index agrees with the database. */
const indexStamps = (operator: OwnApi): Trial => ({
  promise: 'Indexes agree with the database',
  name: "Every tenant's index stamps",
  async run() {
    const faults: string[] = [];
    let [tenants, records] = [0, 0];
    for await (const { slug } of operator.tenants()) {
      const found = await operator.rest<{ records: number; falseStamps: number; missing: number }>(
        'GET',
        `/tenants/${slug}/index`,
      );
      tenants += 1;
      records += found.records;
      if (found.falseStamps + found.missing > 0)
        faults.push(`${slug} has ${found.falseStamps} false and ${found.missing} missing`);
    }
    if (faults.length > 0)
      throw new Error(`${faults.join('; ')}. Searches drop false records. Rebuild these tenants' indexes.`);
    return `${records.toLocaleString('en')} records of ${tenants} tenants match.`;
  },
});

async function attempt({ promise, name, run }: Trial) {
  const outcome = await run().then(
    (detail) => ({ ok: true, detail }),
    (error) => ({ ok: false, detail: messageOf(error) }),
  );
  return { promise, name, ...outcome };
}

/** Tries the first three promises on the live deployment, with two tenants that it then deletes. */
export async function checkIsolation(operator: OwnApi) {
  const startedAt = performance.now();
  // Left by a check that was cut off.
  await removeLabelled(operator, 'check', Date.now() - HOUR_MS);
  const slugs: string[] = [];
  async function party(): Promise<Party> {
    const slug = await createThrowAway(operator, 'check', 'check', 'Isolation check');
    slugs.push(slug);
    return {
      slug,
      marker: `marker${randomWord(8)}`,
      api: operator.withToken(await issueToken(operator, slug, 'check')),
    };
  }

  const checks = [];
  try {
    for (const trial of [...isolationTrials(operator, await party(), await party()), indexStamps(operator)]) {
      checks.push(await attempt(trial));
    }
  } finally {
    const run = async () => {
      for (const slug of slugs) await removeThrowAway(operator, slug);
      return `${slugs.join(' and ')} are gone, with all that they held.`;
    };
    checks.push(await attempt({ promise: 'Clean-up', name: 'Throw-away tenants are deleted', run }));
  }
  return { ok: checks.every(({ ok }) => ok), durationMs: Math.round(performance.now() - startedAt), checks };
}
