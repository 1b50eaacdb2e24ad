import { attempt } from 'es-toolkit';
import { sha256 } from './ids';
import { type JournalHead, journalEntry } from './journal-entry';

const CHECK_LENGTH = 16;

/** A segment is named by its first entry's number. */
export const segmentName = (firstSeq: number) => `${String(firstSeq).padStart(12, '0')}.jsonl`;
export const firstSeqOf = (name: string) => Number(/^(\d{12})\.jsonl(\.age)?$/.exec(name)?.[1] ?? Number.NaN);

export const toLine = (json: string) => `${sha256(json).slice(0, CHECK_LENGTH)} ${json}\n`;

/** Undefined for a line that a crash tore, or that was damaged. The numbering then shows whether it mattered. */
export function fromLine(line: string): string | undefined {
  const json = line.slice(CHECK_LENGTH + 1);
  return toLine(json) === `${line}\n` ? json : undefined;
}

const journalHead = journalEntry.pick({ seq: true, kb: true, memory: true });

/** Undefined for a line that is damaged, or is no entry. */
export function headOfLine(line: string): JournalHead | undefined {
  const [, sent] = attempt(() => JSON.parse(fromLine(line) ?? ''));
  return journalHead.safeParse(sent).data;
}
