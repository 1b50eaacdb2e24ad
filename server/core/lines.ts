import { TextDecoder } from 'node:util';

/** A UTF-8 stream's lines, no faster than they are taken: `readline` would read a whole file ahead. */
export async function* linesOf(
  stream: AsyncIterable<Uint8Array>,
  options: { fatal?: boolean } = {},
): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', options);
  let start = '';
  for await (const bytes of stream) {
    const [first = '', ...others] = decoder.decode(bytes, { stream: true }).split('\n');
    start += first;
    for (const next of others) {
      yield start;
      start = next;
    }
  }
  if (start) yield start;
}
