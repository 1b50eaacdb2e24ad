import type { ReactNode } from 'react';
import { cn } from './cn';

export function DescriptionList({ children }: { children: ReactNode }) {
  return (
    <dl className="grid grid-cols-[minmax(6rem,max-content)_minmax(0,1fr)] gap-x-6 gap-y-2">{children}</dl>
  );
}

interface DescriptionItemProps {
  label: string;
  mono?: boolean;
  children: ReactNode;
}

export function DescriptionItem({ label, mono, children }: DescriptionItemProps) {
  return (
    <>
      <dt className="text-muted">{label}</dt>
      <dd className={cn('wrap-anywhere', mono && 'font-mono text-xs/5')}>
        {children ?? <span className="font-sans text-muted text-sm">None</span>}
      </dd>
    </>
  );
}
