import type { Command } from 'commander';
import { plainCommand } from './client';
import { loadServer } from './host';
import { inert, note, report, styled } from './output';

const MARKS = { ok: ['green', 'ok     '], warning: ['bold', 'warning'], fault: ['red', 'FAULT  '] } as const;
const INDENT = ' '.repeat(19);

export function addDoctorCommand(program: Command) {
  plainCommand(
    program,
    'doctor',
    'on the host: check settings, disk, database, Chroma, model and backup target, and say what to do',
  ).action(async (options) => {
    if (process.stderr.isTTY) note('Checking…');
    const result = await (await loadServer()).doctor(process.env);
    report(options, result, () =>
      result.findings.flatMap(({ check, status, detail, advice }) => [
        `${styled(MARKS[status][0], MARKS[status][1])}  ${check.padEnd(8)}  ${inert(detail)}`,
        ...(advice ? [INDENT + styled('dim', advice)] : []),
      ]),
    );
    // A check that was given up on may still hold a connection open.
    process.stdout.write('', () => process.exit(result.ok ? 0 : 1));
  });
}
