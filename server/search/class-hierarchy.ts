import type { ChunkReader } from '@/server/store/chunks';

/** Maps a class and all that descend from it to their parents. Empty when the class is unknown. */
export async function classHierarchy(reader: ChunkReader, root: string): Promise<Map<string, string | null>> {
  const classes = await reader.classes();
  // Classes of one name may have different parents, and each of those has it as a child.
  const children = Map.groupBy(classes, ({ extends: parent }) => parent);
  const roots = classes.filter(({ className }) => className === root);
  const hierarchy = new Map<string, string | null>();
  if (roots.length > 0 || children.has(root))
    hierarchy.set(root, roots.flatMap(({ extends: parent }) => parent ?? []).sort()[0] ?? null);
  // A map's iterator visits what is added on the way, and each name once, so cycles end.
  for (const name of hierarchy.keys()) {
    for (const { className } of children.get(name) ?? [])
      if (className && !hierarchy.has(className)) hierarchy.set(className, name);
  }
  return hierarchy;
}
