import pino from 'pino';
import { describeError } from './describe-error';
import type { Settings } from './settings';

/** Lines that cannot be written, as on a full disk, wait up to this size and are then dropped. */
const HELD_BYTES = 2 ** 20;
const CONSOLE_LEVELS = [
  ['log', 'debug'],
  ['info', 'debug'],
  ['warn', 'warn'],
  ['error', 'error'],
] as const;

let withErrorText = false;

/** JSON lines on standard error. Never give it content, queries or secrets, and give it errors as `err`. */
export const log = pino(
  {
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: (error: unknown) => describeError(error, withErrorText) },
  },
  pino.destination({ dest: 2, sync: true, maxLength: HELD_BYTES }).on('error', () => {}),
);

/** Also takes over what libraries and Node would print by themselves, which is neither JSON nor safe. */
export function configureLog({ level, errorText }: Settings['log']) {
  log.level = level;
  withErrorText = errorText;
  for (const [method, level] of CONSOLE_LEVELS) {
    console[method] = (...parts: unknown[]) => {
      const err = parts.find((part) => part instanceof Error) ?? new Error(parts.map(String).join(' '));
      log[level]({ err }, 'A library wrote to the console');
    };
  }
  process.on('uncaughtException', (err) => {
    log.error({ err }, 'An error was not handled');
    // Next.js adds a listener of its own, because it counts on surviving some.
    if (process.listenerCount('uncaughtException') === 1) process.exit(1);
  });
}
