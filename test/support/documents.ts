import { crc32, deflateRawSync } from 'node:zlib';

/** A PDF with one line of text a page. It has no cross-reference table; readers make their own. */
export function pdfOf(pages) {
  const objects = pages.flatMap((text, at) => {
    const drawing = `BT /F 8 Tf 20 700 Td (${text}) Tj ET`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${5 + 2 * at} 0 R/Resources<</Font<</F 3 0 R>>>>>>`,
      `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
    ];
  });
  const body = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...objects,
  ].map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`);
  return Buffer.from(`%PDF-1.4\n${body.join('')}trailer\n<</Root 1 0 R>>\n%%EOF\n`);
}

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

/** A zip archive of one deflated file. */
function zipOf(path, packed, size, checksum) {
  const name = Buffer.from(path);
  const fields = Buffer.concat([
    Buffer.from([20, 0, 0, 0, 8, 0]),
    words(0, checksum, packed.length, size, name.length),
  ]);
  const entry = Buffer.concat([words(0x04034b50), fields, name, packed]);
  const directory = Buffer.concat([words(0x02014b50), Buffer.from([20, 0]), fields, Buffer.alloc(14), name]);
  const end = words(0x06054b50, 0, 0x00010001, directory.length, entry.length);
  return Buffer.concat([entry, directory, end, Buffer.alloc(2)]);
}

/** A Word file of paragraphs, each `[text, style?]`. */
export function docxOf(paragraphs) {
  const body = paragraphs.map(
    ([text, style]) =>
      `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}<w:r><w:t>${text}</w:t></w:r></w:p>`,
  );
  const xml = Buffer.from(
    `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body.join('')}</w:body></w:document>`,
  );
  return zipOf('word/document.xml', deflateRawSync(xml), xml.length, crc32(xml));
}

/** Two megabytes that unpack to two gigabytes. */
export function zipBomb() {
  const Z_FULL_FLUSH = 3;
  const block = deflateRawSync(Buffer.alloc(2 ** 20, ' '), { finishFlush: Z_FULL_FLUSH });
  const packed = Buffer.concat([...new Array(2000).fill(block), deflateRawSync('')]);
  return zipOf('word/document.xml', packed, 2000 * 2 ** 20, 0);
}
