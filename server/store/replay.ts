import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { JournalHead, Operation } from '@/server/core/journal-entry';
import { type Fields, type RegistryTable, ROWS, streamOf } from '@/server/core/rows';
import { inSlices, type Sql } from './database';
import { filesOfRepo, removeFiles, removeRepo } from './file-rows';
import { setLedger } from './journal-draft';
import { deleteMemories, moveMemories, putMemories } from './memory-rows';
import { purgeTenant } from './purge';
import { ensureScope } from './scopes';
import { keyOf, modelOf } from './tables';

const OF_PEOPLE = [
  'deploymentRole',
  'email',
  'passwordHash',
  'issuer',
  'subject',
  'vouchedRoles',
  'vouchedAt',
];

const isPlainAgent = (row: Fields) =>
  row.kind === 'agent' && OF_PEOPLE.every((column) => row[column] === null);

/** A file of one tenant's must not be able to write another's rows, or the deployment's. */
export function parseRegistryRow(stream: string, table: RegistryTable, sent: unknown): Fields {
  const row: Fields = ROWS[table].parse(sent);
  if (
    streamOf(table, row) !== stream ||
    (stream !== DEPLOYMENT_CHAIN && table === 'identity' && !isPlainAgent(row))
  ) {
    throw new Error(`it holds a ${table} row that does not belong to ${stream}`);
  }
  return row;
}

async function putRow(sql: Sql, table: RegistryTable, row: Fields) {
  // Only after a gap in the journal. A token or a membership without its identity lets nobody in, so it is left out.
  if (row.identityId && (await sql.identity.count({ where: { id: String(row.identityId) } })) === 0) return;
  const model = modelOf(sql, table);
  if ((await model.updateMany({ where: keyOf(table, row), data: row })).count === 0)
    await model.createMany({ data: [row] });
  if (table === 'tenant' && row.status === 'deleted') await purgeTenant(sql, String(row.id));
}

/** Does again what a run of journal operations did. Audit rows and new memories are written in bulk. */
export async function replay(
  sql: Sql,
  stream: string,
  operations: Operation[],
  head: JournalHead | undefined,
) {
  const auditRows: Fields[] = [];
  const newMemories = new Map<string, Fields[]>();
  const scopeOf = (substrate: 'kb' | 'memory', ownerId: string) =>
    ensureScope(sql, { tenantId: stream, substrate, ownerId });
  async function flushMemories() {
    for (const [ownerId, rows] of newMemories)
      await putMemories(
        sql,
        await scopeOf('memory', ownerId),
        rows.map((row) => ROWS.chunk.parse(row)),
      );
    newMemories.clear();
  }

  // The tenant's own row replaces this one, unless a gap has taken it.
  const standIn = { id: stream, name: stream, status: 'suspended', createdAt: new Date() } as const;
  if (stream !== DEPLOYMENT_CHAIN)
    await sql.tenant.upsert({ where: { id: stream }, create: standIn, update: {} });

  for (const operation of operations) {
    switch (operation.op) {
      case 'put': {
        const row = parseRegistryRow(stream, operation.table, operation.row);
        if (operation.table === 'auditEvent') auditRows.push(row);
        else await putRow(sql, operation.table, row);
        break;
      }
      case 'remove':
        await modelOf(sql, operation.table).deleteMany({ where: keyOf(operation.table, operation.key) });
        break;
      case 'memories.put':
        for (const row of operation.rows) newMemories.getOrInsert(operation.ownerId, []).push(row);
        break;
      case 'memories.delete':
        await flushMemories();
        await deleteMemories(sql, await scopeOf('memory', operation.ownerId), operation.match);
        break;
      case 'memories.move':
        await flushMemories();
        await moveMemories(
          sql,
          await scopeOf('memory', operation.ownerId),
          operation.heirId,
          operation.renamed,
        );
        break;
      case 'files.drop': {
        const { ownerId, repoSlug, paths } = operation;
        const scope = await scopeOf('kb', ownerId);
        const size = await sql.repo.findFirst({ where: { scopeId: scope.id, slug: repoSlug } });
        await removeFiles(
          sql,
          scope,
          paths?.map((sourcePath) => ({ repoSlug, sourcePath })) ?? (await filesOfRepo(sql, scope, repoSlug)),
        );
        // Only `repo.size` says what the repo should hold.
        const data = { expectedChunks: size?.expectedChunks ?? size?.chunkCount };
        await sql.repo.updateMany({ where: { scopeId: scope.id, slug: repoSlug }, data });
        break;
      }
      case 'repo.size': {
        const { ownerId, repoSlug: slug, chunks } = operation;
        const scope = await scopeOf('kb', ownerId);
        const empty = {
          scopeId: scope.id,
          slug,
          needsResync: false,
          fileCount: 0,
          chunkCount: 0,
          byteCount: 0,
          pushedAt: new Date(),
        };
        const where = { scopeId_slug: { scopeId: scope.id, slug } };
        if (chunks === null) await removeRepo(sql, scope, slug);
        else
          await sql.repo.upsert({
            where,
            create: { ...empty, expectedChunks: chunks },
            update: { expectedChunks: chunks },
          });
        break;
      }
    }
  }
  await flushMemories();
  await inSlices(auditRows, async (data) => {
    await sql.auditEvent.deleteMany({
      where: { chain: stream, seq: { in: data.map(({ seq }) => Number(seq)) } },
    });
    await modelOf(sql, 'auditEvent').createMany({ data });
  });
  if (head) await setLedger(sql, stream, head);
}
