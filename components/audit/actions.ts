import type { AuditRow } from './audit-row';

const VERBS = {
  agent: ['remove'],
  alert: ['acknowledge', 'resolve', 'severity', 'silence'],
  backup: ['create', 'drill'],
  host: ['recover-access'],
  index: ['rebuild'],
  invitation: ['accept', 'create', 'withdraw'],
  kb: ['push'],
  loss: ['detect'],
  member: ['join', 'remove', 'role'],
  memory: ['add', 'delete', 'purge', 'summarise'],
  model: ['cancel', 'change', 'switch'],
  parser: ['approve', 'clean-up', 'install', 'pause', 'reject', 'resume', 'revoke', 'submit', 'withdraw'],
  password: ['change', 'reset', 'reset-link'],
  'publisher-key': ['remove', 'trust'],
  remote: ['create', 'delete', 'pull'],
  repo: ['delete'],
  restore: ['run', 'undo'],
  secret: ['reseal'],
  session: ['end', 'start'],
  setup: ['link'],
  spoof: ['review'],
  tenant: [
    'cancel-erasure',
    'create',
    'erase',
    'export',
    'import',
    'resume',
    'schedule-erasure',
    'suspend',
    'update',
  ],
  token: ['create', 'revoke', 'rotate'],
  user: ['disable', 'enable', 'role', 'sign-out', 'sign-up', 'vouch'],
  webhook: ['create', 'delete', 'test'],
};

const USUAL_ACTIONS = Object.entries(VERBS).flatMap(([noun, verbs]) =>
  verbs.map((verb) => `${noun}.${verb}`),
);

/** The usual actions, and any other that is on screen. */
export const actionOptions = (rows: readonly AuditRow[]) =>
  [...new Set([...USUAL_ACTIONS, ...rows.map(({ action }) => action)])]
    .sort()
    .map((value) => ({ value, label: value }));
