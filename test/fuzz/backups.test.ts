import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateIdentity } from 'age-encryption';
import * as fc from 'fast-check';
import { afterEach, beforeAll, describe, expect, vi } from 'vitest';
import { writeManifest } from '@/server/backup/manifest';
import { toLine } from '@/server/core/journal-lines';
import { writeFiles } from '@/test/support/folders';
import { contentOf, ended, record } from '@/test/support/lifecycle';
import { approved, parserPackage } from '@/test/support/parsers';
import { filesUnder } from '@/test/support/wipes';
import {
  BUNDLE,
  BUNDLE_FILES,
  bundleRows,
  envelopeOf,
  filesOfBackup,
  importFiles,
  pack,
  readBackup,
  renamedExport,
} from './forgery';
import { expectCause, fuzz, fuzzedServer, readEverything, resultOf } from './harness';
import { asLines, byteSteps, mutateBytes, mutated, mutateJson, mutation, oneOf } from './mutations';

const TENANT = 'harbour-office';
const FILES = { 'a.md': '# Ferries\n\nThey leave at 9.\n' };
const choice = fc.noBias(fc.nat());

/** One row of every kind that a tenant can have without a git host. */
async function fill(server) {
  const tenant = await server.tenant({ slug: TENANT, maxBytes: 1e9 });
  await server.person({ tenant: TENANT, role: 'reader' });
  await approved(server, tenant, parserPackage());
  await tenant.push(FILES, { originAgentIdentity: 'someone', headRevision: 'a1' });
  await tenant.trpc.ingest.mutate({
    files: [record(TENANT, { repoSlug: 'code', content: 'Ebb.', className: 'Ebb', line_start: 1 })],
  });
  await tenant.remember('At 9.', { visibility: 'team', toolsUsed: ['search'] });
  await tenant.trpc.summaries.save.mutate({
    sessionId: 'session',
    visibility: 'team',
    title: 'Ferries',
    summary: 'At 9.',
  });
  await tenant.recall('ferry');
  return tenant;
}

/** And one journal entry of each common kind, after the backup. */
async function goOn(server, tenant) {
  await tenant.remember('At 10.', { visibility: 'team' });
  await tenant.trpc.memories.remove.mutate({ id: (await tenant.remember('Doomed.')).id });
  await tenant.push({ 'b.md': 'Doomed.' }, { repoSlug: 'doomed' });
  await tenant.trpc.repos.remove.mutate({ repo: 'doomed', confirm: 'doomed' });
  await server.operator.trpc.members.remove.mutate({
    tenant: TENANT,
    id: (await server.person({ tenant: TENANT, role: 'reader' })).id,
  });
}

/** Changes a part at one of its layers. The checksum is made to fit, but for `unsigned`. */
async function withChangedPart(backup, envelope, { which, layer, mutation, bytes }) {
  const { file } = backup.manifest.parts[which % backup.manifest.parts.length];
  const whole = await filesOfBackup(backup, envelope);
  const changed = await {
    rows: () => envelope.seal(file, pack(mutated(backup.pages[file], mutation, asLines))),
    gzip: () => envelope.seal(file, mutateBytes(pack(asLines(backup.pages[file])), bytes)),
    stored: () => mutateBytes(whole[file], bytes),
    unsigned: () => mutateBytes(whole[file], bytes),
  }[layer]();
  return layer === 'unsigned'
    ? { ...whole, [file]: changed }
    : filesOfBackup(backup, envelope, { [file]: changed });
}
const partChange = {
  which: choice,
  layer: oneOf(['rows', 'rows', 'rows', 'rows', 'gzip', 'stored', 'unsigned']),
  mutation,
  bytes: byteSteps,
};

function withChangedManifest(files, { json, bytes }) {
  const { checksum, ...body } = JSON.parse(files['manifest.json']);
  return {
    ...files,
    'manifest.json': json
      ? writeManifest(mutateJson(body, json))
      : mutateBytes(files['manifest.json'], bytes),
  };
}

describe.each(['plain', 'encrypted'])('%s', (kind) => {
  let ageKey;
  const world = fuzzedServer(async () => {
    ageKey = kind === 'encrypted' ? await generateIdentity() : undefined;
    return { BULKHEAD_BACKUP_AGE_KEY: ageKey };
  });
  const { target } = world;

  let server, tenant, envelope, backup, exported;
  beforeAll(async () => {
    ({ server } = world);
    envelope = await envelopeOf(ageKey);
    tenant = await fill(server);
    const { backups } = server.operator.trpc;
    exported = await readBackup(join(target, (await backups.export.mutate({ tenant: TENANT })).id), envelope);
    backup = await readBackup(join(target, (await backups.create.mutate()).id), envelope);
    backup.manifest.parts = backup.manifest.parts.filter(({ stream }) =>
      [TENANT, '_deployment'].includes(stream),
    );
    await goOn(server, tenant);
    // A segment that was shipped while it is changed would stay damaged.
    const shipped = () =>
      Promise.all(segmentsIn(target).map((file) => envelope.open(file, readFileSync(file))));
    await vi.waitFor(async () => expect(String(await shipped())).toContain('member.remove'), 60_000);
  });

  afterEach(async () => {
    writeFiles(join(target, backup.manifest.id), await filesOfBackup(backup, envelope));
    expect(await preview()).toMatchObject({ gaps: [] });
  });

  const request = () => ({ tenant: TENANT, backup: backup.manifest.id });
  const preview = async () => resultOf(await server.operator.rest('POST', '/restores/preview', request()));

  async function expectKept() {
    expect(await contentOf(tenant)).toMatchObject(FILES);
    expect(await tenant.remembered()).toEqual(expect.arrayContaining(['At 9.', 'At 10.']));
  }

  /** Previews a restore from these files, and carries it out if it would change anything. */
  async function restoreFrom(files) {
    const folder = join(target, backup.manifest.id);
    writeFiles(folder, files);
    try {
      resultOf(await server.operator.rest('GET', '/backups'));
      const report = await preview();
      if (!report?.tenants.length) return report ? 'read' : 'refused';
      const job = await ended(
        server,
        server.operator.trpc.restores.start.mutate({ ...request(), confirm: TENANT }),
      );
      if (job.error) expectCause(job.error);
      await readEverything(world, TENANT);
      await expectKept();
      return `restore ${job.status}`;
    } finally {
      writeFiles(folder, await filesOfBackup(backup, envelope));
    }
  }

  const segmentsIn = (root) =>
    existsSync(join(root, 'journal', TENANT)) ? filesUnder(join(root, 'journal', TENANT)).sort() : [];

  /** Each line gets a checksum that fits it. */
  async function withChangedEntries(file, original, mutation) {
    const entries = String(await envelope.open(file, original))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line.slice(17)));
    const lines = String(mutated(entries, mutation, asLines)).split('\n');
    return envelope.seal(file, Buffer.from(lines.map((line) => line && toLine(line)).join('')));
  }

  fuzz(
    'journal files',
    world,
    {
      share: 0.2,
      inputs: { which: choice, isSigned: oneOf([true, true, false]), mutation, bytes: byteSteps },
    },
    async ({ which, isSigned, mutation, bytes }) => {
      const segments = [...segmentsIn(server.home), ...segmentsIn(target)];
      const file = segments[which % segments.length];
      const original = readFileSync(file);
      writeFileSync(
        file,
        isSigned ? await withChangedEntries(file, original, mutation) : mutateBytes(original, bytes),
      );
      // Without the backup's part of the tenant, all of its journal is replayed.
      const bare = {
        ...backup,
        manifest: {
          ...backup.manifest,
          parts: backup.manifest.parts.filter(({ stream }) => stream !== TENANT),
        },
      };
      writeFiles(join(target, backup.manifest.id), await filesOfBackup(bare, envelope));
      const report = await preview().finally(() => writeFileSync(file, original));
      return report ? 'read' : 'refused';
    },
  );

  fuzz('parts', world, { share: 0.2, inputs: partChange }, async (change) =>
    restoreFrom(await withChangedPart(backup, envelope, change)),
  );

  // The readers below treat both kinds alike.
  if (kind === 'encrypted') return;

  fuzz('manifests', world, { share: 0.3, inputs: { mutation } }, async ({ mutation }) =>
    restoreFrom(withChangedManifest(await filesOfBackup(backup, envelope), mutation)),
  );

  let heir;
  async function outcomeOfImport(files) {
    heir ??= (await server.tenant()).slug;
    const { status, error, result } = await importFiles(server, files, { unownedTo: heir });
    if (error) expectCause(error);
    for (const { tenantId } of result?.tenants ?? [])
      if (status === 'succeeded') await readEverything(world, tenantId);
    rmSync(join(server.home, 'imports'), { recursive: true });
    return status;
  }

  let imports = 0;

  fuzz(
    'tenant exports',
    world,
    { share: 0.2, inputs: { ...partChange, isManifest: oneOf([true, false, false, false, false]) } },
    async (change) => {
      const copy = renamedExport(exported, `copy-${imports++}`);
      return outcomeOfImport(
        change.isManifest
          ? withChangedManifest(await filesOfBackup(copy, envelope), change.mutation)
          : await withChangedPart(copy, envelope, change),
      );
    },
  );

  const META = JSON.parse(readFileSync(new URL('bundle-meta.json', BUNDLE), 'utf8'));

  fuzz(
    'Neo.mjs bundles',
    world,
    { share: 0.3, inputs: { part: oneOf([...Object.keys(BUNDLE_FILES), 'meta']), mutation } },
    ({ part, mutation }) => {
      const slug = `bundle-${imports++}`;
      const files = Object.entries(BUNDLE_FILES).map(([kind, file]) => {
        const rows = bundleRows(kind, slug);
        return [file, kind === part ? mutated(rows, mutation, asLines) : asLines(rows)];
      });
      return outcomeOfImport({
        ...Object.fromEntries(files),
        'bundle-meta.json': part === 'meta' ? mutated(META, mutation) : JSON.stringify(META),
      });
    },
  );
});
