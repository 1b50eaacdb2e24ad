import { Refusal } from './errors';
import { LIMITS } from './limits';

const BACKSLASH = 92;

function endOfString(json: string, start: number) {
  for (let quote = json.indexOf('"', start); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (json.charCodeAt(quote - escapes - 1) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return quote;
  }
  return json.length;
}

export class JsonTooLarge extends Refusal {
  /** `excess` goes on from a subject, such as "The JSON". */
  constructor(readonly excess: string) {
    super('PAYLOAD_TOO_LARGE', `The JSON ${excess}.`);
  }
}

const moreThan = (limit: number) => `more than ${limit.toLocaleString('en')}`;

/**
 * Parsed, `[[[…` or `{},{},…` takes many times its size in memory, so the text is measured first.
 * V8 hashes a very long key by its length alone, so that many of them take quadratic time.
 */
export function checkJsonLimits(json: string, mostValues: number = LIMITS.jsonValues) {
  const keysByDepth: number[] = [];
  let values = 0;
  let lastString = 0;
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === '"') {
      const start = at + 1;
      at = endOfString(json, start);
      lastString = at - start;
    } else if (mark === ']' || mark === '}') {
      keysByDepth.pop();
    } else if (mark === ':') {
      const keys = (keysByDepth.pop() ?? 0) + 1;
      keysByDepth.push(keys);
      if (keys > LIMITS.jsonKeys)
        throw new JsonTooLarge(`has an object with ${moreThan(LIMITS.jsonKeys)} keys`);
      if (lastString > LIMITS.jsonKeyCharacters)
        throw new JsonTooLarge(`has a key of ${moreThan(LIMITS.jsonKeyCharacters)} characters`);
    } else if (mark === '[' || mark === '{' || mark === ',') {
      if (mark !== ',' && keysByDepth.push(0) > LIMITS.jsonDepth)
        throw new JsonTooLarge(`is nested ${moreThan(LIMITS.jsonDepth)} levels deep`);
      if (++values > mostValues) throw new JsonTooLarge(`holds ${moreThan(mostValues)} values`);
    }
  }
}

/** `JSON.parse` for text from a file. */
export function parseWithinLimits(json: string): unknown {
  checkJsonLimits(json);
  return JSON.parse(json);
}
