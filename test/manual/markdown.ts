import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { ROOT } from '@/test/support/server';

export const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

export const read = (page) => readFileSync(join(ROOT, page), 'utf8');

const tokensOf = (text) =>
  new MarkdownIt({ html: true }).parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);

/** Each code span, and each line of a code block. */
export const codeIn = (text) =>
  tokensOf(text).flatMap(({ type, content }) =>
    ['code_inline', 'fence'].includes(type) ? content.split('\n') : [],
  );

export const linksOf = (page) =>
  tokensOf(read(page)).flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []);

export const anchorsOf = (page) =>
  tokensOf(read(page))
    .filter((_, at, tokens) => tokens[at - 1]?.type === 'heading_open')
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

/** The cells of each row, in all the page's tables whose first column has this title. */
export function rowsOf(page, title) {
  const tables = read(page).match(/^\|.*(\n\|.*)+/gm) ?? [];
  return tables.flatMap((text) => {
    const [header, , ...rows] = text.split('\n').map((line) =>
      line
        .split(/(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
    return header[0] === title ? rows : [];
  });
}

export const code = (text) => `\`${text}\``;

export const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
