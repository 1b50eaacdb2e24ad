'use client';

import { clamp } from 'es-toolkit';
import { useState } from 'react';
import { toSegments, wordPattern } from '@/components/ui/code-segments';
import { counted } from '@/server/core/counted';

const EXCERPT_LENGTH = 600;
const CHARACTERS_BEFORE_MATCH = 120;

/** Stored prose, as plain text. Of a long one, only the part around the first match shows until asked. */
export function Passage({ text, marks = [] }: { text: string; marks?: readonly string[] }) {
  const [isWhole, setIsWhole] = useState(false);
  const pattern = wordPattern(marks);
  const omitted = isWhole ? 0 : Math.max(text.length - EXCERPT_LENGTH, 0);
  const from = pattern ? clamp(text.search(pattern) - CHARACTERS_BEFORE_MATCH, 0, omitted) : 0;
  const shown = text.slice(from, from + text.length - omitted);
  return (
    <>
      <p className="wrap-anywhere whitespace-pre-wrap">
        {from > 0 && '…'}
        {toSegments([{ text: shown }], pattern).map(({ start, text, marked }) =>
          marked ? <mark key={start}>{text}</mark> : text,
        )}
        {omitted > from && '…'}
      </p>
      {text.length > EXCERPT_LENGTH && (
        <button
          type="button"
          aria-expanded={isWhole}
          onClick={() => setIsWhole(!isWhole)}
          className="link py-1 text-xs"
        >
          {isWhole ? 'Show less' : `Show all ${counted(text.length, 'character')}`}
        </button>
      )}
    </>
  );
}
