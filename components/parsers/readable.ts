/** `CodeView` would cut off a much longer line. */
const LONGEST_LINE = 1900;
const LONG_LINE = new RegExp(`[^\\n]{${LONGEST_LINE}}(?=[^\\n])`, 'gy');

/** Nothing may hide from a reviewer: invisible characters and odd line ends are spelled out, and long lines folded. */
export const readable = (code: string) =>
  code
    .replace(
      /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
      (mark) => `‹U+${mark.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`,
    )
    .split('\n')
    .map((line) => line.replace(LONG_LINE, '$&↩\n'))
    .join('\n');
