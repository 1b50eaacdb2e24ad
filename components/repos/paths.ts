/** The parts of a path. Each folder keeps its slash, so that joining them gives the path back. */
const partsOf = (path: string) => path.match(/[^/]*\/|[^/]+/g) ?? [];

export const baseName = (path: string) => partsOf(path).at(-1) ?? '';

export const parentOf = (path: string) => partsOf(path).slice(0, -1).join('');

/** The folders above a path, outermost first. */
export const ancestorsOf = (path: string) =>
  partsOf(parentOf(path)).map((_, depth, parts) => parts.slice(0, depth + 1).join(''));

/** A folder as a person typed it, as a prefix for paths. */
export const folderPrefix = (typed: string) =>
  typed
    .trim()
    .split('/')
    .map((part) => (part && part !== '.' ? `${part}/` : ''))
    .join('');

export function describeLines({ lineStart, lineEnd }: { lineStart: number | null; lineEnd: number | null }) {
  if (lineStart === null) return undefined;
  return lineEnd === null || lineEnd === lineStart ? `Line ${lineStart}` : `Lines ${lineStart}–${lineEnd}`;
}
