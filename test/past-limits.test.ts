import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectUnharmed } from './fuzz/harness';
import { BACKUP_CASES } from './past-limits/backup-cases';
import { CLI_CASES } from './past-limits/cli-cases';
import { PARSER_CASES } from './past-limits/parser-cases';
import { RATE_CASES } from './past-limits/rate-cases';
import { REQUEST_CASES } from './past-limits/request-cases';
import { server, world } from './past-limits/world';

/** Each limit: its value, a value far past it, what the refusal says, and how to send so much. */
const CASES = { ...REQUEST_CASES, ...PARSER_CASES, ...CLI_CASES, ...BACKUP_CASES, ...RATE_CASES };

/** Where Linux tells: the server's processor time so far, which other work on the machine hardly changes, and its peak size. */
function costSoFar() {
  const folder = `/proc/${server.process.pid}`;
  if (!existsSync(folder)) return undefined;
  const [user, system] = readFileSync(`${folder}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  const peakKiB = /VmHWM:\s*(\d+)/.exec(readFileSync(`${folder}/status`, 'utf8'))?.[1];
  return { ms: (Number(user) + Number(system)) * 10, peakMiB: Math.round(peakKiB / 1024) };
}

test.for(
  Object.entries(CASES).flatMap(([name, [limit, far, cause, send]]) => [
    [name, 'just', limit + 1, cause, send],
    [name, 'far', far, cause, send],
  ]),
)(
  '%s, %s past the limit, is refused and the server goes on',
  async ([, , amount, cause, send], { annotate }) => {
    const before = costSoFar();
    expect(await send(amount)).toMatch(cause);
    const after = costSoFar();
    if (after)
      await annotate(`${after.ms - before.ms} ms of processor time; peak so far ${after.peakMiB} MiB`);
    await expectUnharmed(world);
  },
);
