import { Outage } from './outage';

const FRAME = /^ +at (?:[\w$.<>[\] ]+ \()?(?:async )?(?:file:|node:|\/|[A-Z]:\\).*:\d+:\d+\)?$/;
const WORD = /^[\w.-]{1,64}$/;
const MOST = { frames: 12, causes: 3 };

/** A stack starts with the message, whose lines may look like anything. */
function framesOf({ stack = '', message }: Error) {
  const start = stack.indexOf(message);
  return stack
    .slice(start < 0 ? 0 : start + message.length)
    .split('\n')
    .filter((line) => FRAME.test(line))
    .slice(0, MOST.frames)
    .map((line) => line.replace(/^ +at /, ''));
}

const word = (value: unknown) =>
  (typeof value === 'string' || typeof value === 'number') && WORD.test(String(value)) ? value : undefined;

/**
 * What the log may say of an error: its kind, its codes and where it was thrown. Not its message, because Prisma's
 * quote their arguments, a parser's quote its input, and a service's quote the key that it refused.
 */
export function describeError(error: unknown, withText: boolean, depth = 0): object {
  if (!(error instanceof Error)) return { type: typeof error, ...(withText && { message: String(error) }) };
  const { code, syscall, meta, $metadata, response, isSafeToShow } = Object(error);
  const driver = meta?.driverAdapterError?.cause ?? error.cause;
  return {
    type: word(error.name === 'Error' ? error.constructor.name : error.name),
    message: withText || isSafeToShow === true || error instanceof Outage ? error.message : undefined,
    code: word(code),
    syscall: word(syscall),
    status: word($metadata?.httpStatusCode ?? response?.status),
    model: word(meta?.modelName),
    databaseCode: word(driver?.originalCode),
    stack: error instanceof Outage ? undefined : framesOf(error),
    cause:
      error.cause instanceof Error && depth < MOST.causes
        ? describeError(error.cause, withText, depth + 1)
        : undefined,
  };
}
