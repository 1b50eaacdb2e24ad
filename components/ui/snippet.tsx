import { cn } from './cn';
import { CopyButton } from './copy-button';
import { ScrollArea } from './scroll-area';

interface SnippetProps {
  code: string;
  /** A file name or other caption, shown above the code. */
  title?: string;
  /** Draws a shell prompt, which is not copied. */
  command?: boolean;
  /** Breaks long lines instead of scrolling. A command always does. */
  wrap?: boolean;
}

export function Snippet({ code, title, command, wrap = command }: SnippetProps) {
  const name = title ?? (command ? 'command' : 'code');
  const copyButton = <CopyButton text={code} label={`Copy ${name}`} />;
  return (
    <div className="min-w-0 max-w-full rounded-md border bg-canvas text-left text-ink">
      {title && (
        <div className="flex items-center justify-between gap-2 border-b py-0.5 pr-1 pl-3">
          <span className="truncate text-muted text-xs">{title}</span>
          {copyButton}
        </div>
      )}
      <div className="flex items-start">
        <ScrollArea label={name} className="max-h-96 flex-1">
          <pre
            className={cn(
              'px-3 py-2 font-mono text-xs/5',
              wrap ? 'wrap-anywhere whitespace-pre-wrap' : 'w-max',
              command &&
                "pl-7 before:-ml-4 before:inline-block before:w-4 before:text-muted before:content-['$']",
            )}
          >
            <code>{code}</code>
          </pre>
        </ScrollArea>
        {!title && <div className="flex p-1">{copyButton}</div>}
      </div>
    </div>
  );
}
