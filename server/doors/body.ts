import type { IncomingMessage } from 'node:http';
import { messageOf, Refusal } from '@/server/core/errors';
import { checkJsonLimits } from '@/server/core/json-limits';
import { LIMITS } from '@/server/core/limits';
import { decodeText } from '@/server/core/text';

const tooLarge = (limit: number) =>
  new Refusal(
    'PAYLOAD_TOO_LARGE',
    `The request body is over the limit of ${limit / 2 ** 20} MiB. Send it in parts.`,
  );

const busy = () =>
  new Refusal(
    'TOO_MANY_REQUESTS',
    'The server is holding as many large pushes as it can. Try again shortly.',
    { retryAfterSeconds: 5 },
  );

/** Room that two senders who stall cannot take, for pushes no larger than those of `bulkhead push`. */
const MODEST = { bytes: 16 * 2 ** 20, reserve: 64 * 2 ** 20 };

/** Bounds the memory that large bodies hold. No one sender gets all of it. */
export class BodyBudget {
  private total = 0;
  private readonly bySender = new Map<string, number>();

  /** One request's share. Its first part is free, so small requests never wait for large ones. */
  open(sender: string) {
    let held = 0;
    const hold = (bytes: number) => {
      const sendersTotal = (this.bySender.get(sender) ?? 0) + bytes - held;
      if (sendersTotal > 0) this.bySender.set(sender, sendersTotal);
      else this.bySender.delete(sender);
      this.total += bytes - held;
      held = bytes;
      return sendersTotal;
    };
    return {
      growTo: (size: number) => {
        if (size <= LIMITS.otherBodyBytes) return;
        const sendersTotal = hold(size);
        const room = LIMITS.bodyBytesInFlight + (sendersTotal <= MODEST.bytes ? MODEST.reserve : 0);
        if (sendersTotal > LIMITS.pushBodyBytes || this.total > room) throw busy();
      },
      release: () => hold(0),
    };
  }
}

/** Reads a JSON body as text, and refuses one past a limit before it is parsed. */
export async function readJsonText(
  request: IncomingMessage,
  limit: number,
  onSize: (bytes: number) => void,
): Promise<string> {
  const {
    'content-type': type = '',
    'content-length': length,
    'content-encoding': encoding = 'identity',
  } = request.headers;
  if (Number(length) > limit) throw tooLarge(limit);
  if (encoding !== 'identity')
    throw new Refusal('UNSUPPORTED_MEDIA_TYPE', 'Send the body without a Content-Encoding.');
  const parts: Buffer[] = [];
  let size = 0;
  // Left open on a refusal, so that the answer can still be sent.
  for await (const part of request.iterator({ destroyOnReturn: false })) {
    // Any site's form can post the other types.
    if (size === 0 && !/^application\/json\s*(;|$)/i.test(type)) {
      throw new Refusal('UNSUPPORTED_MEDIA_TYPE', 'Send the body as "Content-Type: application/json".');
    }
    size += part.length;
    if (size > limit) throw tooLarge(limit);
    onSize(size);
    parts.push(part);
  }
  const text = decodeText(Buffer.concat(parts));
  checkJsonLimits(text);
  return text;
}

/** The REST and MCP adapters turn a parsed body back into text, for a `Request` whose body nobody reads. */
const withoutSecondCopy = (body: unknown) =>
  typeof body === 'object' && body !== null
    ? Object.defineProperty(body, 'toJSON', { value: () => ({}), enumerable: false })
    : body;

export function parseJson(text: string): unknown {
  try {
    return withoutSecondCopy(JSON.parse(text));
  } catch (error) {
    throw new Refusal('BAD_REQUEST', `The body is not valid JSON: ${messageOf(error)}`);
  }
}
