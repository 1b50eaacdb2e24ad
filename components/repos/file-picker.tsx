'use client';

import { uniqBy } from 'es-toolkit';
import { Upload, X } from 'lucide-react';
import { type DragEvent, useState } from 'react';
import { IconButton } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { formatBytes } from '@/components/ui/format';
import { LIMITS } from '@/server/core/limits';

interface FilePickerProps {
  value: File[];
  onChange: (files: File[]) => void;
}

export function FilePicker({ value, onChange }: FilePickerProps) {
  const [isDraggedOver, setDraggedOver] = useState(false);

  /** Two files of one name would get one path, so the later one takes the place. */
  const add = (files: FileList | null) => onChange(uniqBy([...(files ?? []), ...value], ({ name }) => name));

  function dragOver(event: DragEvent) {
    event.preventDefault();
    setDraggedOver(true);
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    setDraggedOver(false);
    add(event.dataTransfer.files);
  }

  return (
    <div className="flex flex-col gap-2">
      <label
        onDragOver={dragOver}
        onDragLeave={() => setDraggedOver(false)}
        onDrop={drop}
        className={cn(
          'relative flex cursor-pointer flex-col items-center gap-1 rounded-lg border border-dashed px-4 py-6 text-center outline-accent has-focus-visible:outline-2',
          isDraggedOver ? 'border-accent bg-accent-soft' : 'border-control hover:bg-subtle',
        )}
      >
        <Upload aria-hidden className="size-4.5 text-muted" />
        <span className="font-medium">Choose files, or drop them here</span>
        <span className="text-muted text-xs">
          Text, PDF or DOCX, of up to {formatBytes(LIMITS.pushedFileBytes)} each. Other files are skipped.
        </span>
        <input
          type="file"
          multiple
          className="sr-only"
          onChange={({ target }) => {
            add(target.files);
            // Lets a file that was taken off the list be chosen again.
            target.value = '';
          }}
        />
      </label>
      {value.length > 0 && (
        <ul aria-label="Chosen files" className="divide-y rounded-md border">
          {value.map((file) => (
            <li key={file.name} className="flex items-center gap-3 py-0.5 pr-0.5 pl-3 text-xs">
              <span className="wrap-anywhere min-w-0 flex-1 font-mono">{file.name}</span>
              <span className="text-muted tabular-nums">{formatBytes(file.size)}</span>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => onChange(value.filter((other) => other !== file))}
              />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
