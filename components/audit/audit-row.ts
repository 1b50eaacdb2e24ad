import { isPlainObject } from 'es-toolkit';
import type { Outputs } from '@/components/console/api';
import { DEPLOYMENT_CHAIN } from '@/server/core/audit-heads';

export type AuditRow = Outputs['audit']['list']['items'][number];

export const chainName = (chain: string) => (chain === DEPLOYMENT_CHAIN ? 'Deployment' : chain);

/** Holds the time, because that is what the API finds a row by, whatever page it has moved to since. */
export const keyOf = ({ chain, seq, at }: AuditRow) => `${chain}.${seq}.${Date.parse(at)}`;

/** The filter for the millisecond in which the row of this key was written. */
export function filterOfKey(key: string) {
  const [, chain, time] = /^([\w-]+)\.\d+\.(\d{1,14})$/.exec(key) ?? [];
  if (!chain) return undefined;
  const instant = (offset: number) => new Date(Number(time) + offset).toISOString();
  return { chain, since: instant(0), until: instant(1), limit: 200 };
}

/** A row that was tampered with may hold anything, and must still show. */
function fieldsOf(json: string | null): Map<string, string> {
  if (json === null) return new Map();
  try {
    const parsed: unknown = JSON.parse(json);
    if (isPlainObject(parsed)) {
      const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));
      return new Map(Object.entries(parsed).map(([field, value]) => [field, asText(value)]));
    }
  } catch {}
  return new Map([['value', json]]);
}

export interface Change {
  field: string;
  before: string | undefined;
  after: string | undefined;
}

export function changesOf(row: AuditRow): Change[] {
  const [before, after] = [fieldsOf(row.before), fieldsOf(row.after)];
  return [...new Set([...before.keys(), ...after.keys()])].map((field) => ({
    field,
    before: before.get(field),
    after: after.get(field),
  }));
}
