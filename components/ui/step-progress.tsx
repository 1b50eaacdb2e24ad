import { formatNumber } from './format';
import { ProgressBar } from './meter';

export function CaptionedProgress({ text, value, max }: { text: string; value: number; max: number }) {
  return (
    <div className="flex w-full flex-col gap-1">
      <ProgressBar label={text} value={value} max={max} />
      <span className="text-muted text-xs">{text}</span>
    </div>
  );
}

export function StepProgress({ step, done, total }: { step: string; done: number; total: number }) {
  const text =
    total > 0 ? `${step}: ${formatNumber(done)} of ${formatNumber(total)}` : `${step || 'Starting'}…`;
  // A step of unknown size must not look finished.
  return <CaptionedProgress text={text} value={done} max={total || 1} />;
}
