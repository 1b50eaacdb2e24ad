// `JSON.stringify` holds its result twice over, which is too much for what may be nearly all of a request.

const PIECE_CHARACTERS = 2 ** 20;

/** What is left of `room` after about as many characters as the value's JSON has. It stops below zero. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length - 2;
  if (typeof value !== 'object' || value === null) return room - 2;
  let left = room - 2;
  for (const item of Array.isArray(value) ? value : Object.entries(value)) {
    left = roomAfter(item, left);
    if (left < 0) break;
  }
  return left;
}

function* piecesOfString(text: string) {
  yield '"';
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + PIECE_CHARACTERS;
    // The halves of a pair would each be escaped.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    yield JSON.stringify(text.slice(start, end)).slice(1, -1);
  }
  yield '"';
}

/** Joined, these are `JSON.stringify(value)`, for a value that `JSON.parse` could have made. */
export function* jsonPieces(value: unknown): Generator<string> {
  if (roomAfter(value, PIECE_CHARACTERS) >= 0) {
    yield JSON.stringify(value);
  } else if (typeof value === 'string') {
    yield* piecesOfString(value);
  } else if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) {
      yield at === 0 ? '[' : ',';
      yield* jsonPieces(item);
    }
    yield ']';
  } else {
    const fields = Object.entries(Object(value)).filter(([, field]) => field !== undefined);
    for (const [at, [name, field]] of fields.entries()) {
      yield `${at === 0 ? '{' : ','}${JSON.stringify(name)}:`;
      yield* jsonPieces(field);
    }
    yield '}';
  }
}

/** The first characters of a value's JSON. */
export function jsonStart(value: unknown, characters: number) {
  let json = '';
  for (const piece of jsonPieces(value)) {
    json += piece;
    if (json.length >= characters) break;
  }
  return json.slice(0, characters);
}

export const isJsonLonger = (value: unknown, characters: number) =>
  jsonStart(value, characters + 1).length > characters;
