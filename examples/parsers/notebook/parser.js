const OUTPUT_CHARACTERS = 1000;
const HEADING_CHARACTERS = 100;

/** A notebook stores text as one string or as a list of lines. */
const textOf = (text = '') => [text].flat().join('');

function printedBy({ outputs = [] }) {
  const texts = outputs.map(({ text, data, ename, evalue }) =>
    ename ? `${ename}: ${evalue}` : textOf(text ?? data?.['text/plain']).trimEnd(),
  );
  return texts.filter(Boolean).join('\n').slice(0, OUTPUT_CHARACTERS);
}

export default function parse({ sourcePath, content }) {
  const { cells } = JSON.parse(content);
  if (!Array.isArray(cells)) throw new Error('this is not a notebook of format 4: it has no cells');

  const pieces = [];
  let section = sourcePath;
  for (const [at, cell] of cells.entries()) {
    const source = textOf(cell.source);
    if (!source.trim()) continue;
    if (cell.cell_type === 'markdown')
      section = /^#+ +(\S.*)/m.exec(source)?.[1].slice(0, HEADING_CHARACTERS) ?? section;
    const printed = printedBy(cell);
    pieces.push({
      kind: cell.cell_type === 'code' ? 'code-cell' : 'doc-section',
      // Not the cell's number, which would change the name of every later cell when one is inserted.
      name: section,
      content: printed ? `${source}\n\nOutput:\n${printed}` : source,
      customMeta: { cell: at + 1 },
    });
  }
  return pieces;
}
