import { once, sumBy } from 'es-toolkit';
import { workerPool } from '@/server/core/workers';
import maskFields from './mask-worker';

/** Text that is made to be slow takes about a millisecond for each thousand characters. */
const MAIN_THREAD = { characters: 4000, texts: 50 };

const pool = once(() => workerPool<object, unknown>('mask-worker', 'awaited'));

/** Gives a memory's or a summary's fields without their secrets, and warnings that say what was masked. */
export async function withoutSecrets<Fields extends object>(sent: Fields) {
  const texts = Object.values(sent).flat().map(String);
  return texts.length <= MAIN_THREAD.texts && sumBy(texts, ({ length }) => length) <= MAIN_THREAD.characters
    ? maskFields(sent)
    : ((await pool().run(sent)) as ReturnType<typeof maskFields<Fields>>);
}
