import { cn } from './cn';

export function Skeleton({ className }: { className?: string }) {
  return (
    <span aria-hidden className={cn('block h-4 rounded-sm bg-subtle motion-safe:animate-pulse', className)} />
  );
}
