import MarkdownIt from 'markdown-it';

import type { Section } from './section';

// Blocks only: inline markup does not move a section's bounds.
const parser = new MarkdownIt('commonmark').disable(['reference']);
parser.core.ruler.enableOnly(['block']);

const FRONT_MATTER = /^---[ \t]*\n(?=\S)[\s\S]*?\n(?:---|\.\.\.)[ \t]*(?=\n|$)/;

/** Cuts at headings. A heading with nothing under it joins the next section. Joined, they are the text again. */
export function markdownSections(text: string): Section[] {
  // Front matter would otherwise read as a heading underlined with hyphens.
  const tokens = parser.parse(
    text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]/g, '')),
    {},
  );
  const lines = text.split(/(?<=\n)/);
  const sections: Section[] = [];
  let trail: { level: string; title: string }[] = [];
  let start = 0;
  let bodyStart = 0;
  const close = (end: number) => {
    sections.push({
      name: trail.flatMap(({ title }) => title || []).join(' > '),
      text: lines.slice(start, end).join(''),
    });
    start = end;
  };

  for (const [at, token] of tokens.entries()) {
    if (token.type !== 'heading_open' || token.level > 0 || !token.map) continue;
    const [first, afterLast] = token.map;
    if (lines.slice(bodyStart, first).some((line) => line.trim() !== '')) close(first);
    const title = (tokens[at + 1]?.content ?? '').replace(/\s+/g, ' ');
    trail = [...trail.filter(({ level }) => level < token.tag), { level: token.tag, title }];
    bodyStart = afterLast;
  }
  close(lines.length);
  return sections;
}
