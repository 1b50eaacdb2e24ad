import { setImmediate } from 'node:timers/promises';
import { auditHash, ERASURE_EVENT } from '@/server/core/audit';
import type { ChainFault, ChainHead } from '@/server/core/audit-heads';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';
import type { DeploymentGrant, TenantGrant } from '@/server/core/grant';
import { type PageRequest, toPage } from '@/server/core/page';
import { cursorOf, readCursor } from './cursor';
import type { Database, Sql } from './database';
import type { Prisma } from './generated/client';

export interface AuditFilter {
  chain?: string;
  action?: string;
  actor?: string;
  since?: Date;
  until?: Date;
}

const VERIFY_PAGE = 1000;

function after(cursor: string | undefined): Prisma.AuditEventWhereInput {
  if (!cursor) return {};
  const { time, ties } = readCursor(cursor);
  const [chain = '', seq] = ties;
  return {
    at: { lte: time },
    OR: [{ at: { lt: time } }, { chain: { lt: chain } }, { chain, seq: { lt: Number(seq) | 0 } }],
  };
}

/** Walks one chain to its first fault. Saved heads show a cut-off tail, or a chain hashed afresh. */
async function verifyChain(
  sql: Sql,
  chain: string,
  saved: ChainHead[],
): Promise<{ rows: number; fault?: ChainFault }> {
  let last = { seq: 0, hash: '' };
  const fault = (problem: ChainFault['problem']) => ({
    rows: last.seq,
    fault: { chain, seq: last.seq + 1, problem },
  });
  for (let more = true; more; await setImmediate()) {
    const rows = await sql.auditEvent.findMany({
      where: { chain, seq: { gt: last.seq } },
      orderBy: { seq: 'asc' },
      take: VERIFY_PAGE,
    });
    for (const row of rows) {
      if (row.seq !== last.seq + 1) return fault('missing');
      if (Number.isNaN(row.at.getTime()) || row.hash !== auditHash(last.hash, row)) return fault('altered');
      if (saved.some(({ seq, hash }) => seq === row.seq && hash !== row.hash)) return fault('rewritten');
      last = row;
    }
    more = rows.length === VERIFY_PAGE;
  }
  // Every chain starts with the row of its own creation.
  return last.seq === 0 || saved.some(({ seq }) => seq > last.seq) ? fault('missing') : { rows: last.seq };
}

/** The audit chain of the Grant's tenant, or all chains. */
export function auditLog({ read }: Database, { tenantId }: DeploymentGrant | TenantGrant) {
  async function chains() {
    if (tenantId) return [tenantId];
    const tenants = await read.tenant.findMany({ select: { id: true }, orderBy: { id: 'asc' } });
    return [DEPLOYMENT_CHAIN, ...tenants.map(({ id }) => id)];
  }

  return {
    async list({ chain, action, actor, since, until }: AuditFilter, { cursor, limit }: PageRequest) {
      const rows = await read.auditEvent.findMany({
        where: {
          AND: [
            { chain: tenantId ?? chain, action, actorName: actor, at: { gte: since, lt: until } },
            after(cursor),
          ],
        },
        orderBy: [{ at: 'desc' }, { chain: 'desc' }, { seq: 'desc' }],
        take: limit + 1,
      });
      return toPage(rows, limit, (row) => cursorOf(row.at, row.chain, row.seq));
    },

    async heads(): Promise<ChainHead[]> {
      const select = { chain: true, seq: true, hash: true } as const;
      const heads = await Promise.all(
        (await chains()).map((chain) =>
          read.auditEvent.findFirst({ where: { chain }, orderBy: { seq: 'desc' }, select }),
        ),
      );
      return heads.filter((head) => head !== null);
    },

    async verify(saved: ChainHead[]) {
      // A saved head also vouches for a chain whose tenant has vanished. Another tenant's is ignored.
      const names = new Set([...(await chains()), ...(tenantId ? [] : saved.map(({ chain }) => chain))]);
      // An erased tenant's chain is gone on purpose, which the deployment's own chain has to say.
      const erasures = await read.auditEvent.findMany({
        where: { chain: DEPLOYMENT_CHAIN, action: ERASURE_EVENT },
        select: { target: true },
      });
      for (const { target } of erasures) if (target !== DEPLOYMENT_CHAIN) names.delete(target);
      const result = { chains: names.size, rows: 0, faults: [] as ChainFault[] };
      for (const chain of names) {
        const { rows, fault } = await verifyChain(
          read,
          chain,
          saved.filter((head) => head.chain === chain),
        );
        result.rows += rows;
        if (fault) result.faults.push(fault);
      }
      return result;
    },
  };
}
