import { crc32 } from 'node:zlib';
import {
  countTokens,
  cutQuality,
  fillOf,
  fits,
  MIN_FILL,
  splitToFit,
  type TokenWindow,
} from '@/server/core/split';

/** What is left above the topmost cut must be worth a chunk. */
const MIN_FIRST_FILL = 0.12;

/** Where each line starts, and then where the text ends. */
export function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = 0; at < text.length; starts.push(at)) at = text.indexOf('\n', at) + 1 || text.length;
  return starts;
}

/** Prefers paragraphs, then shallow lines. A hash breaks ties, so the choice does not depend on position. */
function meritOfCut(text: string, start: number, end: number) {
  const line = text.slice(start, end);
  const written = line.trimStart();
  const quality = /^[)\]}]/.test(written) ? 1 : cutQuality(text, start);
  return quality * 100 - Math.min(line.length - written.length, 99) + crc32(line) / 2 ** 32;
}

/**
 * Cuts text at line ends into pieces that fit, and only an over-long line inside. An edit leaves distant cuts
 * where they were, and so their vectors. It works upwards, because imports and changelogs grow at the top.
 */
export function splitByLines(text: string, window: TokenWindow): string[] {
  if (fits(text, window)) return [text];
  const starts = lineStarts(text);
  const offset = (line: number) => starts[line] ?? 0;
  let total = 0;
  const tokensAbove = starts.map((start, line) => {
    total += countTokens(text.slice(offset(line - 1), start), window);
    return total;
  });
  const fill = (from: number, to: number) =>
    fillOf((tokensAbove[to] ?? 0) - (tokensAbove[from] ?? 0), offset(to) - offset(from), window);

  function firstLineOfPiece(end: number) {
    if (fill(0, end) <= 1) return 0;
    let best = { line: 0, merit: Number.NEGATIVE_INFINITY };
    let line = end - 1;
    for (; fill(line, end) <= 1; line--) {
      if (fill(line, end) < MIN_FILL || fill(0, line) < MIN_FIRST_FILL) continue;
      const merit = meritOfCut(text, offset(line), offset(line + 1));
      if (merit > best.merit) best = { line, merit };
    }
    // With no cut to be had, a long line is in the way, and the piece takes it in.
    return best.line || (fill(0, line) < MIN_FILL ? 0 : line);
  }

  const stretches: string[][] = [];
  for (let end = starts.length - 1; end > 0;) {
    const first = firstLineOfPiece(end);
    const stretch = text.slice(offset(first), offset(end));
    stretches.push(fill(first, end) <= 1 ? [stretch] : [...splitToFit(stretch, window)]);
    end = first;
  }
  return stretches.reverse().flat();
}
