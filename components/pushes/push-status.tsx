import { Badge } from '@/components/ui/badge';
import { formatNumber } from '@/components/ui/format';
import { ProgressBar } from '@/components/ui/meter';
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

function Progress({ push }: { push: Push }) {
  const { text, ...amounts } = progressOf(push);
  return (
    <div className="flex w-full max-w-48 flex-col gap-1">
      <ProgressBar label={text} {...amounts} />
      <span className="text-muted text-xs">{text}</span>
    </div>
  );
}

export function PushStatus({ push }: { push: Push }) {
  const [tone, word] = verdictOf(push);
  return (
    <div className="flex flex-col items-start gap-1.5">
      <Badge tone={tone} dot>
        {word}
      </Badge>
      {isUnderWay(push) && <Progress push={push} />}
    </div>
  );
}
