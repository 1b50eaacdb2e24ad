import type { Option } from './controls';
import type { Query } from './query-state';

/** A picker's options from a list. Until it has loaded, one that cannot be chosen says why they are missing. */
export function optionsOf<Item>(
  { data, error }: Query<{ items: Item[] }>,
  plural: string,
  toOptions: (items: Item[]) => Option<string>[],
): Option<string>[] {
  if (data) return toOptions(data.items);
  const label = error ? `The ${plural} failed to load` : `Loading ${plural}…`;
  return [{ value: label, label, disabled: true }];
}
