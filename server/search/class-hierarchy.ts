import type { ChunkReader } from '@/server/store/chunks';

/** Maps a class and all that descend from it to their parents. Empty when the class is unknown. */
export async function classHierarchy(reader: ChunkReader, root: string): Promise<Map<string, string | null>> {
  const parents = new Map<string, string | null>();
  for (const { className, extends: parent } of await reader.classes()) {
    if (className) parents.set(className, parent ?? parents.get(className) ?? null);
  }
  const children = new Map<string | null, string[]>();
  for (const [name, parent] of parents) children.get(parent)?.push(name) ?? children.set(parent, [name]);
  const hierarchy = new Map<string, string | null>();
  if (parents.has(root) || children.has(root)) hierarchy.set(root, parents.get(root) ?? null);
  // A map's iterator visits what is added on the way, and each name once, so cycles end.
  for (const name of hierarchy.keys()) {
    for (const child of children.get(name) ?? []) hierarchy.set(child, name);
  }
  return hierarchy;
}
