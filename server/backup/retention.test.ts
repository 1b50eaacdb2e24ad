import { expect, test } from 'vitest';
import { DAY_MS } from '@/server/core/time';
import { expiredParts, journalPrunableUpTo } from './retention';

const now = new Date('2030-01-01T00:00:00Z');
const keepDays = { kb: 7, memory: 30 };

const backup = (daysAgo, isShort = false) => ({
  id: `${daysAgo}`,
  createdAt: new Date(now - daysAgo * DAY_MS).toISOString(),
  parts: ['registry', 'kb', 'memory'].map((name) => ({
    stream: 'acme',
    name,
    isShort: isShort && name !== 'registry',
    ledger: { seq: 1000 - daysAgo },
  })),
});

function kept(manifests) {
  const expired = expiredParts(manifests, keepDays, now);
  return manifests.map(
    ({ id, parts }) => `${id}: ${parts.filter((part) => !expired.has(part)).map(({ name }) => name)}`,
  );
}

test('each substrate has its own retention, and the oldest kept time keeps its base', () => {
  expect(kept([backup(1), backup(10), backup(40), backup(50)])).toEqual([
    '1: registry,kb,memory',
    '10: registry,memory',
    '40: registry,memory',
    '50: ',
  ]);
});

test('the last backup stays, however old', () => {
  expect(kept([backup(400)])).toEqual(['400: registry,kb,memory']);
});

test('backups taken after a wipe never push out the whole one, or the journal that it needs', () => {
  const manifests = [backup(1, true), backup(40, true), backup(100)];
  expect(kept(manifests)).toEqual(['1: registry,kb,memory', '40: ', '100: registry,kb,memory']);
  expect(journalPrunableUpTo(manifests, 'acme', keepDays, now)).toBe(900);
});

test('the journal is kept whole until a whole backup is older than the retention', () => {
  expect(journalPrunableUpTo([backup(1), backup(40, true)], 'acme', keepDays, now)).toBe(0);
});
