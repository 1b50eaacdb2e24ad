import { basename, join, resolve } from 'node:path';
import { kebabCase } from 'es-toolkit';
import { PACKAGE_FILES, readManifest } from '@/server/core/parser-package';
import { asJsonFile, writeNewFiles } from './new-files';

const SOURCE = String.raw`// One ES module with no imports. It is called once for each file, and may be async.

/**
 * @param {{ repoSlug: string, sourcePath: string, content: string }} file
 * @returns {{ content: string, name?: string, kind?: string, line_start?: number, line_end?: number }[]}
 */
export default function parse({ content }) {
  const pieces = [];
  for (const [at, line] of content.split('\n').entries()) {
    if (line.startsWith('Q:')) {
      pieces.push({ kind: 'question', name: line, content: line, line_start: at + 1, line_end: at + 1 });
    } else if (line.trim() && pieces.length > 0) {
      pieces.at(-1).content += '\n' + line;
      pieces.at(-1).line_end = at + 1;
    }
  }
  return pieces;
}
`;

const SAMPLE = `Q: When does the first ferry leave?
At six, from the north pier.

Q: Can I bring a bicycle?
Yes, at no charge.
`;

/** Writes a package that works as it is: one piece for each question of a FAQ. */
export function writeTemplate(folder: string, id = kebabCase(basename(resolve(folder)))) {
  const manifest = asJsonFile({
    id,
    version: '1.0.0',
    description: 'One chunk for each question and its answer.',
    patterns: ['*.faq'],
  });
  readManifest(manifest);
  const files = [
    { path: join(folder, PACKAGE_FILES.manifest), text: manifest },
    { path: join(folder, PACKAGE_FILES.source), text: SOURCE },
    { path: join(folder, PACKAGE_FILES.samples, 'example.faq'), text: SAMPLE },
  ];
  writeNewFiles(files);
  return { id, files: files.map(({ path }) => path) };
}
