import type { AuditRow } from './audit-row';

const VERBS = {
  index: ['rebuild'],
  invitation: ['accept', 'create', 'withdraw'],
  kb: ['push'],
  member: ['join', 'remove', 'role'],
  password: ['change', 'reset', 'reset-link'],
  repo: ['delete'],
  session: ['end', 'start'],
  setup: ['link'],
  spoof: ['review'],
  tenant: ['create', 'delete', 'resume', 'suspend', 'update'],
  token: ['create', 'revoke', 'rotate'],
  user: ['disable', 'enable', 'role', 'sign-out', 'sign-up', 'vouch'],
};

const USUAL_ACTIONS = Object.entries(VERBS).flatMap(([noun, verbs]) =>
  verbs.map((verb) => `${noun}.${verb}`),
);

/** The usual actions, and any other that is on screen. */
export const actionOptions = (rows: readonly AuditRow[]) =>
  [...new Set([...USUAL_ACTIONS, ...rows.map(({ action }) => action)])]
    .sort()
    .map((value) => ({ value, label: value }));
