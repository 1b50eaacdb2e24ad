const LINE_FEED = 10;

/** A UTF-8 stream's lines, no faster than they are taken: `readline` would read a whole file ahead. */
export async function* linesOf(
  stream: AsyncIterable<Uint8Array>,
  mostBytes: number,
  options: { fatal?: boolean } = {},
): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', options);
  const pieces: Uint8Array[] = [];
  let size = 0;
  function hold(piece: Uint8Array) {
    size += piece.length;
    if (size > mostBytes) throw new Error(`it is longer than ${Math.round(mostBytes / 2 ** 20)} MiB`);
    pieces.push(piece);
  }
  function takeLine() {
    size = 0;
    return decoder.decode(Buffer.concat(pieces.splice(0)));
  }

  for await (const bytes of stream) {
    let start = 0;
    for (let end = bytes.indexOf(LINE_FEED); end >= 0; end = bytes.indexOf(LINE_FEED, start)) {
      hold(bytes.subarray(start, end));
      start = end + 1;
      yield takeLine();
    }
    hold(bytes.subarray(start));
  }
  if (size > 0) yield takeLine();
}
