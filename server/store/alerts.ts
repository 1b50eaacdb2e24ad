import {
  ALERT_RULE_IDS,
  ALERT_RULES,
  type AlertRuleId,
  type Finding,
  type Notice,
  SEVERITIES,
  type Severity,
} from '@/server/core/alerts';
import { notFound, Refusal } from '@/server/core/errors';
import type { DeploymentGrant } from '@/server/core/grant';
import { randomId } from '@/server/core/ids';
import { type PageRequest, toPage } from '@/server/core/page';
import { change } from './change';
import { cursorOf, olderThan } from './cursor';
import { type Database, inLane, type Sql } from './database';
import type { Alert } from './generated/client';

const OPEN = { resolvedAt: null };

const described = (alert: Alert) => ({
  ...alert,
  rule: alert.rule as AlertRuleId,
  title: ALERT_RULES[alert.rule as AlertRuleId].title,
});

async function rulesIn(sql: Sql) {
  const chosen = await sql.alertRule.findMany();
  return ALERT_RULE_IDS.map((id) => {
    const { title, severity: defaultSeverity } = ALERT_RULES[id];
    return {
      id,
      title,
      defaultSeverity,
      severity: chosen.find((rule) => rule.id === id)?.severity ?? defaultSeverity,
    };
  });
}

/** Queued in the transaction that raises or resolves the alert, so none is lost or sent twice. */
async function announce(sql: Sql, event: Notice['event'], alert: Alert) {
  const now = new Date();
  if (alert.silencedUntil && alert.silencedUntil > now) return;
  const { id: alertId, rule, title, severity, tenantId, detail } = described(alert);
  const notice = JSON.stringify({
    event,
    alertId,
    rule,
    title,
    severity,
    tenantId,
    detail,
    at: now.toISOString(),
  } satisfies Notice);
  const webhooks = await sql.webhook.findMany({
    where: { minSeverity: { in: SEVERITIES.slice(0, SEVERITIES.indexOf(severity) + 1) } },
  });
  await sql.delivery.createMany({
    data: webhooks.map(({ id }) => ({
      id: randomId('delivery'),
      webhookId: id,
      tenantId,
      notice,
      attempts: 0,
      nextAt: now,
      createdAt: now,
    })),
  });
}

/** There is one open alert for each rule and tenant. */
async function raise(sql: Sql, { rule, tenantId, detail, at }: Finding) {
  const now = new Date();
  if (
    (await sql.alert.updateMany({ where: { rule, tenantId, ...OPEN }, data: { detail, seenAt: now } }))
      .count > 0
  )
    return;
  const last = await sql.alert.findFirst({ where: { rule, tenantId }, orderBy: { resolvedAt: 'desc' } });
  if (at && last?.resolvedAt && at <= last.resolvedAt) return;
  const severity = (await rulesIn(sql)).find(({ id }) => id === rule)?.severity ?? 'critical';
  // A silence outlasts its alert, so one that comes and goes stays quiet.
  const silencedUntil = last?.silencedUntil && last.silencedUntil > now ? last.silencedUntil : null;
  const data = {
    id: randomId('alert'),
    rule,
    tenantId,
    severity,
    detail,
    silencedUntil,
    raisedAt: now,
    seenAt: now,
  };
  await announce(sql, 'raised', await sql.alert.create({ data }));
}

async function resolve(sql: Sql, id: string, resolvedBy: string | null) {
  const alert = await sql.alert.update({ where: { id }, data: { resolvedAt: new Date(), resolvedBy } });
  await announce(sql, 'resolved', alert);
  return alert;
}

export function alertStore(database: Database, grant: DeploymentGrant) {
  const { read, write } = inLane(database, 'all alerts');
  const operator = grant.actor.email ?? grant.actor.name;

  async function open(sql: Sql, id: string) {
    const alert = await sql.alert.findUnique({ where: { id } });
    if (!alert) throw notFound('alert');
    if (alert.resolvedAt) throw new Refusal('CONFLICT', 'This alert is already resolved.');
    return described(alert);
  }

  const act = (id: string, after: object, work: (sql: Sql) => Promise<Alert>) =>
    change(database, grant, async (sql) => {
      const { rule } = await open(sql, id);
      return { value: described(await work(sql)), audit: [{ target: id, after: { rule, ...after } }] };
    });

  return {
    raise: (finding: Finding) => write((sql) => raise(sql, finding)),

    /** Raises what is found, and resolves the alerts that `isOver` says nothing stands behind any more. */
    reconcile: (findings: Finding[], isOver: (alert: ReturnType<typeof described>) => boolean) =>
      write(async (sql) => {
        for (const finding of findings) await raise(sql, finding);
        for (const alert of await sql.alert.findMany({ where: OPEN })) {
          const isFound = findings.some(
            ({ rule, tenantId }) => rule === alert.rule && tenantId === alert.tenantId,
          );
          if (!isFound && isOver(described(alert))) await resolve(sql, alert.id, null);
        }
      }),

    async list(status: 'open' | 'resolved' | undefined, { cursor, limit }: PageRequest) {
      const rows = await read.alert.findMany({
        where: {
          ...(status && { resolvedAt: status === 'open' ? null : { not: null } }),
          ...olderThan('raisedAt', cursor),
        },
        orderBy: [{ raisedAt: 'desc' }, { id: 'desc' }],
        take: limit + 1,
      });
      return toPage(rows.map(described), limit, ({ raisedAt, id }) => cursorOf(raisedAt, id));
    },

    async openCounts() {
      const groups = await read.alert.groupBy({ by: ['severity'], where: OPEN, _count: true });
      const count = (wanted: Severity) => groups.find(({ severity }) => severity === wanted)?._count ?? 0;
      return { info: count('info'), warning: count('warning'), critical: count('critical') };
    },

    open: (id: string) => open(read, id),
    acknowledge: (id: string) =>
      act(id, {}, (sql) => sql.alert.update({ where: { id }, data: { acknowledgedBy: operator } })),
    silence: (id: string, silencedUntil: Date | null) =>
      act(id, { silencedUntil }, (sql) => sql.alert.update({ where: { id }, data: { silencedUntil } })),
    resolve: (id: string) => act(id, {}, (sql) => resolve(sql, id, operator)),

    rules: () => rulesIn(read),

    /** Open alerts follow. One that has become more severe is announced again. */
    setSeverity: (id: AlertRuleId, severity: Severity) =>
      change(database, grant, async (sql) => {
        const before = (await rulesIn(sql)).find((rule) => rule.id === id)?.severity;
        await sql.alertRule.upsert({ where: { id }, create: { id, severity }, update: { severity } });
        for (const old of await sql.alert.findMany({ where: { rule: id, ...OPEN } })) {
          const alert = await sql.alert.update({ where: { id: old.id }, data: { severity } });
          if (SEVERITIES.indexOf(severity) > SEVERITIES.indexOf(old.severity))
            await announce(sql, 'raised', alert);
        }
        return {
          value: undefined,
          audit: [{ target: id, before: { severity: before }, after: { severity } }],
        };
      }),

    /** Tenants whose unreviewed false claims since then add up to at least `least`. */
    async spoofBursts(since: Date, least: number) {
      const groups = await read.spoofEvent.groupBy({
        by: ['tenantId'],
        where: { reviewed: false, firstAt: { gte: since } },
        _sum: { count: true },
        _max: { lastAt: true },
        having: { count: { _sum: { gte: least } } },
      });
      return groups.map(({ tenantId, _sum, _max }) => ({
        tenantId,
        claims: _sum.count ?? 0,
        at: _max.lastAt ?? since,
      }));
    },
  };
}
