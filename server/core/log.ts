import pino from 'pino';

/** JSON lines on standard error. Never give it content, queries or secrets. */
export const log = pino(
  {
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // Libraries hang whole requests on their errors, credentials included.
    serializers: { err: (error: unknown) => (error instanceof Error ? error.stack : String(error)) },
  },
  pino.destination({ dest: 2, sync: true }),
);
