// Libraries load on first use: most pushes hold no document.
import type { FormatCallback } from 'html-to-text';

/** Wraps an element in Markdown's marks, so that the text can be cut by heading. */
const marked =
  (before: string, after = '', isPre = false): FormatCallback =>
  (element, walk, builder) => {
    builder.openBlock({ leadingLineBreaks: 2, isPre });
    builder.addLiteral(before);
    walk(element.children, builder);
    builder.addLiteral(after);
    builder.closeBlock({ trailingLineBreaks: 2 });
  };

const LEVELS = [1, 2, 3, 4, 5, 6];

/** What a reader of the page sees, with Markdown headings. */
export async function htmlText(html: string): Promise<string> {
  const { convert } = await import('html-to-text');
  return convert(html, {
    wordwrap: false,
    limits: { maxInputLength: html.length + 1 },
    baseElements: { selectors: ['title', 'body'], orderBy: 'occurrence' },
    ...(!/<body[\s>]/i.test(html) && { baseElements: { selectors: [] } }),
    formatters: {
      ...Object.fromEntries(LEVELS.map((level) => [`h${level}`, marked(`${'#'.repeat(level)} `)])),
      fenced: marked('````\n', '\n````', true),
      cell: (element, walk, builder) => {
        walk(element.children, builder);
        builder.addInline(' | ');
      },
    },
    selectors: [
      ...LEVELS.map((level) => ({ selector: `h${level}`, format: `h${level}` })),
      { selector: 'title', format: 'h1' },
      { selector: 'pre', format: 'fenced' },
      { selector: 'a', format: 'inline' },
      ...['tr', 'dt', 'dd'].map((selector) => ({ selector, format: 'block' })),
      ...['td', 'th'].map((selector) => ({ selector, format: 'cell' })),
      ...['td > p', 'th > p'].map((selector) => ({ selector, format: 'inline' })),
      ...['img', 'svg', 'script', 'style'].map((selector) => ({ selector, format: 'skip' })),
    ],
  });
}

export async function docxText(bytes: Uint8Array): Promise<string> {
  const { default: mammoth } = await import('mammoth');
  const withoutImages = mammoth.images.imgElement(async () => ({ src: '' }));
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(bytes) },
    { convertImage: withoutImages },
  );
  return htmlText(value);
}

/** Each page's text, or null if the file needs a password. */
export async function pdfPages(bytes: Uint8Array): Promise<string[] | null> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  try {
    return (await extractText(await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }))).text;
  } catch (error) {
    if (error instanceof Error && error.name === 'PasswordException') return null;
    throw error;
  }
}
