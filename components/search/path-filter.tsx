'use client';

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
  function apply({ value }: HTMLInputElement) {
    const typed = value.trim() || null;
    if (typed !== path) onChange(typed);
  }

  return (
    <input
      key={path}
      aria-label="Folder or file"
      placeholder="Any folder or file"
      autoComplete="off"
      spellCheck={false}
      maxLength={LIMITS.pathCharacters}
      defaultValue={path ?? ''}
      onBlur={({ target }) => apply(target)}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && apply(currentTarget)}
      className={cn(controlClasses, 'w-full border-line-strong sm:w-56')}
    />
  );
}
