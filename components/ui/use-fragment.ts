import { useSyncExternalStore } from 'react';

function onHashChange(notify: () => void) {
  window.addEventListener('hashchange', notify);
  return () => window.removeEventListener('hashchange', notify);
}

/** What follows the # in the address. Undefined on the server, which is never sent it. */
export const useFragment = () =>
  useSyncExternalStore(
    onHashChange,
    () => window.location.hash.slice(1),
    () => undefined,
  );
