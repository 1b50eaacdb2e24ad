'use client';

import { clamp } from 'es-toolkit';
import { useEffect, useMemo, useState } from 'react';
import { counted } from '@/server/core/counted';
import { cn } from './cn';
import { toSegments, wordPattern } from './code-segments';
import { highlight, type Token } from './highlighter';

const MAX_LINE_LENGTH = 2000;
const MAX_COLLAPSED_LINE_LENGTH = 300;
const LINES_BEFORE_MATCH = 2;
const CHARACTERS_BEFORE_MATCH = 60;

interface CodeViewProps {
  code: string;
  /** Its extension picks the language. */
  path: string;
  /** Null for a text that has no lines in its file, such as a page of a PDF. It shows no numbers. */
  startLine?: number | null;
  /** Words to mark, in any case. */
  marks?: readonly string[];
  /** Shows only this many lines, around the first marked word, until expanded. */
  collapseTo?: number;
  className?: string;
}

export function CodeView({ code, path, startLine, marks = [], collapseTo, className }: CodeViewProps) {
  const [expanded, setExpanded] = useState(false);
  const lines = useMemo(() => code.trimEnd().split(/\r?\n/), [code]);
  const tokens = useTokens(code, path);
  const pattern = wordPattern(marks);

  const collapsible =
    collapseTo !== undefined &&
    (lines.length > collapseTo || lines.some((line) => line.length > MAX_COLLAPSED_LINE_LENGTH));
  const collapsed = collapsible && !expanded;
  const count = collapsed ? Math.min(collapseTo, lines.length) : lines.length;
  const firstMatch = collapsed && pattern ? lines.findIndex((line) => line.search(pattern) >= 0) : 0;
  const from = clamp(firstMatch - Math.min(LINES_BEFORE_MATCH, count - 1), 0, lines.length - count);
  const firstNumber = startLine ?? 1;
  const gutterWidth = `${Math.max(String(firstNumber + lines.length - 1).length, 3)}ch`;

  return (
    <div className={cn('min-w-0 overflow-clip rounded-md border bg-surface', className)}>
      <pre className="py-2 font-mono text-xs/5">
        <code>
          {lines.slice(from, from + count).map((text, offset) => {
            const index = from + offset;
            return (
              <span key={index} className="flex gap-4 px-3">
                {/* Drawn by CSS, so that selecting code does not copy the numbers. */}
                {startLine !== null && (
                  <span
                    aria-hidden
                    data-line={firstNumber + index}
                    style={{ width: gutterWidth }}
                    className="shrink-0 text-right text-muted before:content-[attr(data-line)]"
                  />
                )}
                <Line
                  text={text}
                  tokens={tokens?.[index]}
                  pattern={pattern}
                  maxLength={collapsed ? MAX_COLLAPSED_LINE_LENGTH : MAX_LINE_LENGTH}
                />
              </span>
            );
          })}
        </code>
      </pre>
      {collapsible && (
        <button
          type="button"
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
          className="h-7 w-full border-t bg-canvas font-medium text-muted text-xs -outline-offset-2 hover:text-ink"
        >
          {expanded
            ? 'Show less'
            : count < lines.length
              ? `Show all ${counted(lines.length, 'line')}`
              : 'Show more'}
        </button>
      )}
    </div>
  );
}

function useTokens(code: string, path: string): Token[][] | undefined {
  const [result, setResult] = useState<{ code: string; path: string; tokens: Token[][] }>();

  useEffect(() => {
    let current = true;
    highlight(code, path).then(
      (tokens) => current && setResult({ code, path, tokens }),
      // The code is already on screen as plain text.
      (error) => console.warn('Syntax highlighting failed', error),
    );
    return () => {
      current = false;
    };
  }, [code, path]);

  return result?.code === code && result.path === path ? result.tokens : undefined;
}

interface LineProps {
  text: string;
  tokens: Token[] | undefined;
  pattern: RegExp | undefined;
  maxLength: number;
}

function Line({ text, tokens, pattern, maxLength }: LineProps) {
  // Of a huge line, such as minified code, only the part around the first match is laid out.
  const omitted = Math.max(text.length - maxLength, 0);
  const from = omitted > 0 && pattern ? clamp(text.search(pattern) - CHARACTERS_BEFORE_MATCH, 0, omitted) : 0;
  const shown = omitted === 0 && tokens ? tokens : [{ text: text.slice(from, from + maxLength) }];

  return (
    <span className="wrap-anywhere min-w-0 whitespace-pre-wrap [tab-size:4]">
      {from > 0 && <Omission count={from} />}
      {toSegments(shown, pattern).map(({ start, text, color, marked }) =>
        marked ? (
          <mark key={start}>{text}</mark>
        ) : (
          <span key={start} style={{ color }}>
            {text}
          </span>
        ),
      )}
      {omitted > from && <Omission count={omitted - from} />}
      {text === '' && '\n'}
    </span>
  );
}

function Omission({ count }: { count: number }) {
  return (
    <span className="mx-1 inline-block select-none rounded-sm bg-subtle px-1.5 font-sans text-muted">
      {counted(count, 'character')} not shown
    </span>
  );
}
