import { ChangeTable, Sources } from '@/components/restore/changes';
import { UndoButton } from '@/components/restore/undo-button';
import { Badge } from '@/components/ui/badge';
import { Callout } from '@/components/ui/callout';
import { formatBytes, formatDuration, formatHoldings } from '@/components/ui/format';
import { Snippet } from '@/components/ui/snippet';
import { counted } from '@/server/core/counted';
import type { Job } from './job';

type ResultOf<Kind extends Job['kind']> = NonNullable<Extract<Job, { kind: Kind }>['result']>;

function BackupResult(backup: ResultOf<'backup'>) {
  return (
    <>
      <p>
        It holds {formatHoldings(backup)}, in {formatBytes(backup.bytes)}.
      </p>
      <Snippet title="Location" code={backup.location} />
      {backup.kind === 'export' && (
        <p className="text-muted">
          To import it, copy this folder into the imports folder of the other deployment.
        </p>
      )}
    </>
  );
}

function DrillResult(drill: ResultOf<'drill'>) {
  return (
    <>
      <Callout tone="success" title={`A full restore took ${formatDuration(drill.restoreMs)}`}>
        It rebuilt {formatHoldings(drill)} in a scratch database. {counted(drill.rowsCompared, 'row')} matched
        the live one.
      </Callout>
      <Sources {...drill} />
    </>
  );
}

function ImportResult({ tenants, notes }: ResultOf<'import'>) {
  return (
    <>
      <ChangeTable tenants={tenants} />
      {notes.map((note) => (
        <Callout key={note}>{note}</Callout>
      ))}
    </>
  );
}

function ErasureResult({ checks }: ResultOf<'erasure'>) {
  return (
    <ul aria-label="Checks" className="divide-y rounded-lg border bg-surface">
      {checks.map(({ place, ok, detail }) => (
        <li key={place} className="flex items-start justify-between gap-4 px-3 py-2">
          <div className="wrap-anywhere min-w-0">
            <p className="font-medium first-letter:uppercase">{place}</p>
            <p className="text-muted">{detail}</p>
          </div>
          <div className="shrink-0">
            <Badge tone={ok ? 'success' : 'danger'}>{ok ? 'Clean' : 'Not clean'}</Badge>
          </div>
        </li>
      ))}
    </ul>
  );
}

/** The report of a job that has ended. */
export function JobResult({ job }: { job: Job }) {
  if (!job.result) return null;
  switch (job.kind) {
    case 'backup':
      return <BackupResult {...job.result} />;
    case 'drill':
      return <DrillResult {...job.result} />;
    case 'import':
      return <ImportResult {...job.result} />;
    case 'erasure':
      return <ErasureResult {...job.result} />;
    case 'restore':
      return (
        <>
          <ChangeTable tenants={job.result.tenants} />
          <Sources {...job.result} />
          {job.result.safetyBackup && <UndoButton jobId={job.id} />}
        </>
      );
  }
}
