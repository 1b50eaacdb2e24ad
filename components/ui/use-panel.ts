import { useQueryState } from 'nuqs';

/** Keeps in the URL whether the panel of this name is open. */
export function usePanel(name: string) {
  const [panel, setPanel] = useQueryState('panel', { history: 'push' });
  return { isOpen: panel === name, open: () => void setPanel(name), close: () => void setPanel(null) };
}
