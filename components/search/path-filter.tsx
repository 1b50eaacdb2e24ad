'use client';

import { useState } from 'react';
import { cn } from '@/components/ui/cn';
import { controlClasses } from '@/components/ui/controls';
import { LIMITS } from '@/server/core/limits';

/** Applies on Enter or on leaving: half a folder's name matches nothing. */
export function PathFilter({
  path,
  onChange,
}: {
  path: string | null;
  onChange: (path: string | null) => void;
}) {
  // The draft lasts only until it is applied, so that Back shows through `path`.
  const [draft, setDraft] = useState<string>();

  function apply() {
    const typed = (draft ?? path)?.trim() || null;
    if (typed !== path) onChange(typed);
    setDraft(undefined);
  }

  return (
    <input
      aria-label="Folder or file"
      placeholder="Any folder or file"
      autoComplete="off"
      spellCheck={false}
      maxLength={LIMITS.pathCharacters}
      value={draft ?? path ?? ''}
      onChange={({ target }) => setDraft(target.value)}
      onBlur={apply}
      onKeyDown={({ key }) => key === 'Enter' && apply()}
      className={cn(controlClasses, 'w-full border-line-strong sm:w-56')}
    />
  );
}
