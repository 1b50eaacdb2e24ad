import { Badge } from '@/components/ui/badge';
import { formatNumber } from '@/components/ui/format';
import { CaptionedProgress } from '@/components/ui/step-progress';
import type { Tone } from '@/components/ui/tone';
import { counted } from '@/server/core/counted';
import { isUnderWay, type Push } from './push';

function verdictOf({ status, pending, errorCount }: Push): [Tone, string] {
  if (status === 'running') return ['accent', 'Running'];
  if (status === 'failed') return ['danger', 'Failed'];
  if (status === 'completed_with_errors') return ['warning', counted(errorCount, 'error')];
  return pending > 0 ? ['accent', 'Indexing'] : ['success', 'Completed'];
}

function progressOf({ status, seenFiles, totalFiles, ingested, pending }: Push) {
  if (status === 'running' && seenFiles < totalFiles) {
    const text = `${formatNumber(seenFiles)} of ${counted(totalFiles, 'file')} read`;
    return { value: seenFiles, max: totalFiles, text };
  }
  // A running push's report lags its work, so a count of none is not yet known to be true.
  const text = pending > 0 ? `${counted(pending, 'chunk')} to embed` : 'Finishing';
  return { value: ingested - pending, max: ingested, text };
}

export function PushStatus({ push }: { push: Push }) {
  const [tone, word] = verdictOf(push);
  return (
    <div className="flex max-w-48 flex-col items-start gap-1.5">
      <Badge tone={tone} dot>
        {word}
      </Badge>
      {isUnderWay(push) && <CaptionedProgress {...progressOf(push)} />}
    </div>
  );
}
