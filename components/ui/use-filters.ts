import { isEqual } from 'es-toolkit';
import {
  type Nullable,
  parseAsStringLiteral,
  type UseQueryStatesKeysMap,
  useQueryState,
  useQueryStates,
  type Values,
} from 'nuqs';
import type { Option } from './controls';
import { DEFAULT_CURSOR_KEY } from './pager';

/** Keeps a list's filters in the URL. A change returns to the first page, since the old cursor no longer fits. */
export function useFilters<Parsers extends UseQueryStatesKeysMap>(parsers: Parsers) {
  const [values, setValues] = useQueryStates(parsers);
  const [, setCursor] = useQueryState(DEFAULT_CURSOR_KEY);

  function set(changes: Partial<Nullable<Values<Parsers>>> | null) {
    setValues(changes);
    setCursor(null);
  }

  return {
    values,
    set,
    active: Object.entries(parsers).some(
      ([key, parser]) => !isEqual(values[key], parser.defaultValue ?? null),
    ),
    clear: () => set(null),
  };
}

/** Reads from the URL only a value that is among a select's options. */
export const parseAsOption = <Value extends string>(options: readonly Option<Value>[]) =>
  parseAsStringLiteral(options.map(({ value }) => value));
