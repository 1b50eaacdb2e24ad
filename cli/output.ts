import { styleText } from 'node:util';
import { Presets, SingleBar } from 'cli-progress';

/** Stored text must not drive the terminal, so control characters are shown as escapes. */
export const inert = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`,
  );

export const styled = (style: 'bold' | 'dim' | 'red' | 'green', text: string) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(style, inert(text)) : inert(text);

/** Goes to standard error, which leaves standard output to results. */
export const note = (line: string) => void process.stderr.write(`${inert(line)}\n`);

/** Not through `console`, which a running server gives over to its log. */
export const print = (text: string) => void process.stdout.write(`${text}\n`);

/** Prints a command's result: as JSON with `--json`, else as the given lines. */
export function report({ json }: { json?: boolean }, result: object, lines: () => string[]) {
  print(json ? JSON.stringify(result, null, 2) : lines().join('\n'));
}

export function table(header: string[], rows: (string | number)[][]): string[] {
  const cells = [header, ...rows].map((row) => row.map((cell) => inert(cell.toLocaleString('en'))));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map((row, at) => {
    const line = row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
    return at === 0 ? styled('dim', line) : line;
  });
}

/** Shown on a terminal only, from the first update on. */
export function progressBar(label: string, unit: string) {
  const format = `${label} {bar} {value}/{total} ${unit}`;
  const bar = new SingleBar(
    { format, clearOnComplete: true, stopOnComplete: true, barsize: 30 },
    Presets.shades_classic,
  );
  return {
    update(done: number, total: number) {
      if (!bar.isActive && done < total) bar.start(total, done);
      bar.setTotal(total);
      bar.update(done);
    },
    stop: () => bar.stop(),
  };
}
