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

/** Parsed, `[[[…` or `{},{},…` takes many times its size in memory, so the text is measured first. */
export function checkJsonLimits(json: string) {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < json.length; at++) {
    const mark = json[at];
    if (mark === '"') {
      at = endOfString(json, at + 1);
    } else if (mark === ']' || mark === '}') {
      depth--;
    } else if (mark === '[' || mark === '{' || mark === ',') {
      if (mark !== ',' && ++depth > LIMITS.jsonDepth) {
        throw new Refusal(
          'PAYLOAD_TOO_LARGE',
          `The JSON is nested more than ${LIMITS.jsonDepth} levels deep.`,
        );
      }
      if (++values > LIMITS.jsonValues) {
        throw new Refusal(
          'PAYLOAD_TOO_LARGE',
          `The JSON holds more than ${LIMITS.jsonValues.toLocaleString('en')} values. Send it in parts.`,
        );
      }
    }
  }
}
