// Shared with the console, so it imports nothing of Node's.

export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const WEBHOOK_FORMATS = ['generic', 'slack'] as const;

/** Each kind of alert, for each substrate that it concerns, with its default severity. */
export const ALERT_RULES = {
  'rows-lost:memory': { title: 'Amnesia event: restore from backup', severity: 'critical' },
  'rows-lost:kb': { title: 'Knowledge base content lost: orchestrate re-syncs', severity: 'warning' },
  'index-lost:memory': { title: 'Memory index lost: it heals itself', severity: 'info' },
  'index-lost:kb': { title: 'Knowledge base index lost: it heals itself', severity: 'info' },
  'indexing-stalled:memory': { title: 'Memory indexing has stalled', severity: 'warning' },
  'indexing-stalled:kb': { title: 'Knowledge base indexing has stalled', severity: 'warning' },
  'files-lost': { title: 'The database or the journal is gone from disk', severity: 'critical' },
  'backup-failed': { title: 'A backup failed', severity: 'critical' },
  'backup-old': { title: 'The last backup is old', severity: 'warning' },
  'shipping-failed': { title: 'The journal is not reaching the backup target', severity: 'warning' },
  'drill-failed': { title: 'A restore drill failed', severity: 'critical' },
  'spoof-burst': { title: 'A burst of spoof attempts', severity: 'warning' },
  'parser-paused': { title: 'A parser keeps failing and is paused', severity: 'warning' },
  'disk-low': { title: 'The disk is nearly full', severity: 'critical' },
} as const satisfies Record<string, { title: string; severity: Severity }>;

export type AlertRuleId = keyof typeof ALERT_RULES;
export const ALERT_RULE_IDS = Object.keys(ALERT_RULES) as [AlertRuleId, ...AlertRuleId[]];

/** Something that is wrong now. */
export interface Finding {
  rule: AlertRuleId;
  tenantId: string | null;
  /** Counts and causes, never content. */
  detail: string;
  /** When it last happened, for what is an event and not a state. Resolving its alert covers all until then. */
  at?: Date;
}

/** What a webhook is told. */
export interface Notice {
  event: 'raised' | 'resolved' | 'test';
  alertId: string;
  rule: string;
  title: string;
  severity: Severity;
  tenantId: string | null;
  detail: string;
  at: string;
}
