// Reads a backup bundle of Neo.mjs. It records no embedding model, so its vectors are left behind.

import { createReadStream } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { memoize } from 'es-toolkit';
import { z } from 'zod';
import { counted } from '@/server/core/counted';
import { Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { parseWithinLimits } from '@/server/core/json-limits';
import { LIMITS } from '@/server/core/limits';
import { linesOf } from '@/server/core/lines';
import { decodeText } from '@/server/core/text';
import type { Scratch } from '@/server/store/loader';
import { type BundleRow, READERS } from './bundle-rows';
import type { BackupParts } from './parts';
import type { Progress } from './progress';
import { causeOf } from './read-faults';
import { isMissing } from './target';

const ONE_WRITE = { rows: 500, bytes: 2 ** 24 };

const bundleMeta = z.object({
  bundleVersion: z.number(),
  subsystems: z.record(z.string(), z.object({ count: z.number().optional() })).default({}),
});

const refused = (cause: string) =>
  new Refusal('BAD_REQUEST', `This bundle cannot be imported: ${cause}. Nothing was changed.`);

async function* rowsIn(folder: string): AsyncGenerator<BundleRow> {
  for (const { subfolder, prefix, read } of READERS) {
    const names = await readdir(join(folder, subfolder)).catch(() => []);
    for (const name of names.filter((name) => name.startsWith(prefix) && name.endsWith('.jsonl'))) {
      let number = 1;
      try {
        for await (const line of linesOf(
          createReadStream(join(folder, subfolder, name)),
          LIMITS.bundleLineBytes,
          { fatal: true },
        )) {
          if (line.trim() !== '') yield read(parseWithinLimits(line));
          number += 1;
        }
      } catch (error) {
        throw refused(`line ${number} of ${subfolder}/${name} cannot be read: ${causeOf(error)}`);
      }
    }
  }
}

/** Old bundles have none. */
async function readMeta(folder: string) {
  const file = join(folder, 'bundle-meta.json');
  try {
    if ((await stat(file)).size > LIMITS.bundleLineBytes)
      throw new Error(`it is larger than ${LIMITS.bundleLineBytes / 2 ** 20} MiB`);
    return bundleMeta.parse(parseWithinLimits(decodeText(await readFile(file))));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw refused(`bundle-meta.json cannot be read: ${causeOf(error)}`);
  }
}

/** Reads all of it once, so that a bad bundle is refused before any tenant is made. */
async function checkBundle(folder: string) {
  const found = { kb: 0, mc: 0 };
  const owners = new Set<string | undefined>();
  for await (const { substrate, owner } of rowsIn(folder)) {
    found[substrate === 'kb' ? 'kb' : 'mc'] += 1;
    owners.add(owner);
  }
  const meta = await readMeta(folder);
  if (!meta && found.kb + found.mc === 0) throw refused('it has no manifest.json, bundle-meta.json or rows');
  if (meta && meta.bundleVersion !== 1)
    throw refused(`it has version ${meta.bundleVersion}, and only 1 is known`);
  for (const [name, count] of Object.entries(found)) {
    const stated = meta?.subsystems[name]?.count ?? count;
    if (count < stated)
      throw refused(`${name}/ has ${count} of the ${stated} rows that bundle-meta.json states`);
  }
  return { count: found.kb + found.mc, owners };
}

export async function loadBundle(
  { store }: BackupParts,
  grant: DeploymentGrant,
  scratch: Scratch,
  { folder, unownedTo }: { folder: string; unownedTo?: string | undefined },
  progress: Progress,
) {
  progress.begin('Checking the bundle');
  const { count, owners } = await checkBundle(folder);
  const gatherer = store.foreignRows(grant, scratch);
  if (unownedTo && !owners.has(unownedTo) && !(await gatherer.hasTenant(unownedTo)))
    throw refused(`${unownedTo}, which is to take its unowned rows, is no tenant here or in it`);
  progress.begin('Reading the bundle', count);
  const tenantNamed = memoize(gatherer.ensureTenant);
  const agentNamed = memoize((key: string) => gatherer.ensureAgent(...(JSON.parse(key) as [string, string])));
  const tenantIds = new Set<string>();
  const skipped = new Map<string, number>();

  async function write(batch: BundleRow[]) {
    const byScope = Map.groupBy(batch, ({ owner, namesTenant, substrate, privateTo }) =>
      JSON.stringify([owner, namesTenant, substrate, privateTo]),
    );
    for (const rows of byScope.values()) {
      const [{ owner, namesTenant, substrate, privateTo }] = rows as [BundleRow];
      const tenant = owner ?? (namesTenant ? undefined : unownedTo);
      const why = !tenant
        ? 'with no owner that is a valid slug. To take such memories, and chunks that name no tenant, name a tenant for the unowned (--unowned-to)'
        : (await tenantNamed(tenant))
          ? undefined
          : `of ${tenant}, which was erased`;
      if (why) skipped.set(why, (skipped.get(why) ?? 0) + rows.length);
      if (why || !tenant) continue;
      tenantIds.add(tenant);
      const ownerId = privateTo ? await agentNamed(JSON.stringify([tenant, privateTo])) : '';
      await gatherer.add({ tenantId: tenant, substrate, ownerId, rows: rows.map(({ row }) => row) });
    }
    progress.advance(batch.length);
  }

  const batch: BundleRow[] = [];
  let bytes = 0;
  for await (const found of rowsIn(folder)) {
    bytes += found.row.byteCount + found.row.details.length;
    if (batch.push(found) < ONE_WRITE.rows && bytes < ONE_WRITE.bytes) continue;
    await write(batch.splice(0));
    bytes = 0;
  }
  await write(batch);
  await gatherer.deriveFiles();
  return {
    tenantIds: [...tenantIds].sort(),
    notes: [...skipped].map(([why, rows]) => `Skipped ${counted(rows, 'row')} ${why}.`),
    withRegistry: false,
  };
}
