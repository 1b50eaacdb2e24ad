import { join } from 'node:path';
import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { fromLine } from '@/server/core/journal-lines';
import { folderWith } from '@/test/support/folders';
import { openSqlite } from './engines/sqlite';
import { JournalInTarget } from './journal-in-target';

function journalWithTarget() {
  const engine = openSqlite(join(folderWith({}), 'test.db'), { isScratch: true });
  onTestFinished(engine.close);
  const target = new Map();
  const journal = new JournalInTarget(engine, {
    async put(name, bytes) {
      if (target.isDown) throw new Error('down');
      target.set(name, String(bytes));
    },
  });
  const commit = (seqs) =>
    engine.write((sql) =>
      sql.outbox.createMany({ data: seqs.map((seq) => ({ stream: 'acme', seq, entry: `${seq}` })) }),
    );
  const segments = () =>
    [...target.values()].map((text) => text.trimEnd().split('\n').map(fromLine).map(Number));
  const age = () =>
    engine.write((sql) =>
      sql.outbox.updateMany({ where: { shippedAt: { not: null } }, data: { shippedAt: new Date(0) } }),
    );
  return { engine, journal, target, commit, segments, age, rowsLeft: () => engine.read.outbox.count() };
}

test('segments grow, and each is written once more before its rows leave the outbox', async () => {
  const { journal, target, commit, segments, age, rowsLeft } = journalWithTarget();
  await commit([1, 2]);
  await journal.flush();
  const [[name, early]] = target;
  await commit(range(3, 451));
  target.isDown = true;
  await expect(journal.flush()).rejects.toThrow('down');
  target.isDown = false;
  await journal.flush();
  const whole = [range(1, 201), range(201, 401), range(401, 451)];
  expect(segments()).toEqual(whole);

  // A replica that had lost the lock gets its older copy through late.
  target.set(name, early);
  await age();
  for (const _ of whole) await journal.flush();
  await commit([451]);
  await journal.flush();
  expect([segments(), await rowsLeft(), journal.hasLostSegment]).toEqual([[...whole, [451]], 1, false]);
});

test('a database that has gone back in time overwrites nothing in the target', async () => {
  const { journal, target, commit, segments, age } = journalWithTarget();
  await commit([1, 2]);
  await journal.flush();
  const [name] = target.keys();
  target.set(name, 'entries 1 to 5');
  await journal.confirm(new Map([['acme', { seq: 5, kb: 0, memory: 0 }]]));
  await commit([6]);
  await age();
  await journal.flush();
  expect([target.get(name), segments()[1], journal.hasLostSegment]).toEqual(['entries 1 to 5', [6], true]);
});

test('it learns how far other replicas have brought a stream, also when they have shipped it themselves', async () => {
  const { engine, journal } = journalWithTarget();
  await journal.ship();
  for (const [stream, shippedAt] of [
    ['waiting', null],
    ['shipped', new Date()],
  ]) {
    await engine.write(async (sql) => {
      await sql.outbox.create({ data: { stream, seq: 1, entry: '1', shippedAt } });
      await sql.ledger.create({ data: { stream, seq: 1, kb: 2, memory: 3 } });
    });
    await journal.ship();
    expect(journal.heads.get(stream)).toEqual({ seq: 1, kb: 2, memory: 3 });
  }
});
