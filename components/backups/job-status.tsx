import { Badge } from '@/components/ui/badge';
import { StepProgress } from '@/components/ui/step-progress';
import type { Tone } from '@/components/ui/tone';
import type { Job } from './job';

function verdictOf(job: Job): [Tone, string] {
  if (job.status === 'running') return ['accent', 'Running'];
  if (job.status === 'failed') return ['danger', 'Failed'];
  if (job.kind === 'erasure' && job.result?.checks.some(({ ok }) => !ok)) return ['warning', 'Incomplete'];
  return ['success', 'Succeeded'];
}

export function JobStatus({ job }: { job: Job }) {
  const [tone, word] = verdictOf(job);
  return (
    <div className="flex max-w-64 flex-col items-start gap-1.5">
      <Badge tone={tone} dot>
        {word}
      </Badge>
      {job.status === 'running' && <StepProgress {...job} />}
    </div>
  );
}
