import { badField } from '@/server/core/errors';

/** A position in a list that runs from new to old. Unlike an offset, it costs the same on every page. */
export const cursorOf = (time: Date, ...ties: (string | number)[]) => [time.getTime(), ...ties].join('~');

export const badCursor = () => badField('cursor', 'cursor: must be a nextCursor from an earlier page');

export function readCursor(cursor: string) {
  const [, milliseconds, ties] = /^(\d{1,14})~(.+)$/.exec(cursor) ?? [];
  if (!ties) throw badCursor();
  return { time: new Date(Number(milliseconds)), ties: ties.split('~') };
}

/** The rows after a cursor, for a list ordered by a time and then by id. The outer bound lets an index seek. */
export function olderThan(timeField: string, cursor: string | undefined): object {
  if (!cursor) return {};
  const { time, ties } = readCursor(cursor);
  return { [timeField]: { lte: time }, OR: [{ [timeField]: { lt: time } }, { id: { lt: ties[0] } }] };
}
