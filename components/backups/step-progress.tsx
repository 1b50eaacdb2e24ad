import { formatNumber } from '@/components/ui/format';
import { ProgressBar } from '@/components/ui/meter';

export function StepProgress({ step, done, total }: { step: string; done: number; total: number }) {
  const text =
    total > 0 ? `${step}: ${formatNumber(done)} of ${formatNumber(total)}` : `${step || 'Starting'}…`;
  return (
    <div className="flex w-full flex-col gap-1">
      {/* A step of unknown size must not look finished. */}
      <ProgressBar label={text} value={done} max={total || 1} />
      <span className="text-muted text-xs">{text}</span>
    </div>
  );
}
