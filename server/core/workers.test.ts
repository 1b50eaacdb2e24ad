import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { workerPool } from './workers';

test('tasks that wait for a thread run in the order in which they came', async () => {
  const pool = workerPool('mask-worker', 'urgent');
  onTestFinished(() => pool.destroy());
  const finished = [];
  await Promise.all(range(16).map((at) => pool.run({ at }).then(() => finished.push(at))));
  expect(finished).toEqual(range(16));
});
