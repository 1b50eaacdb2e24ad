// A handle is what someone types who wants one very thing: a definition's name, or a file's.
import type { AddedChunk } from '@/server/core/chunk';

const PATH_ENDINGS = 4;

/** `Tide::height()` and `Tide#height` are both `Tide.height`. */
export const asHandle = (typed: string) =>
  typed
    .trim()
    .replace(/^[`'"]|[`'"]$/g, '')
    .replace(/^\.\/|\(\)$/g, '')
    .replace(/(?<=\w)(::|#|->)/g, '.')
    .normalize();

function definedNames({ name, kind, className, details }: AddedChunk): string[] {
  const { defines } = JSON.parse(details);
  if (Array.isArray(defines)) return defines.map(String);
  // A client's record defines what it is named after. A heading defines nothing.
  if (!name || kind === 'doc-section') return [];
  return className ? [name, `${className}.${name}`] : [name];
}

export function handlesOf(chunk: AddedChunk): string[] {
  const parts = chunk.sourcePath.split('/').slice(-PATH_ENDINGS);
  const endings = parts.map((_, at) => parts.slice(at).join('/'));
  return [...new Set([...definedNames(chunk), chunk.sourcePath, ...endings].filter(Boolean).map(asHandle))];
}
