'use client';

import { isEqual } from 'es-toolkit';
import { Sources } from '@/components/restore/changes';
import {
  backupOption,
  describeBackup,
  SourceFields,
  sourceOf,
  USUAL_SOURCE,
} from '@/components/restore/source-fields';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { TextField } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { formatHoldings } from '@/components/ui/format';
import { StepProgress } from '@/components/ui/step-progress';
import { useFields } from '@/components/ui/use-fields';
import { counted } from '@/server/core/counted';
import type { RecoveryStatus } from '@/server/core/recovery';
import { useRecoveryAction } from './recovery-api';

const CONFIRMATION = 'restore';

function FoundBackups({ backups, location }: RecoveryStatus) {
  return (
    <div className="flex flex-col gap-1.5">
      <h2 className="font-medium">{counted(backups.length, 'backup')} found</h2>
      <p className="font-mono text-muted text-xs">{location}</p>
      {backups.length === 0 ? (
        <p className="text-muted">The journal alone may still hold every memory. A preview will tell.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a list that scrolls must be reachable by keyboard
        <ul aria-label="Backups" tabIndex={0} className="max-h-36 divide-y overflow-y-auto rounded-md border">
          {backups.map((backup) => (
            <li key={backup.id} className="px-3 py-1.5">
              {describeBackup(backup)}
              {backup.fault && <p className="text-danger text-xs">Cannot be used: {backup.fault}</p>}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

export function RecoveryForm({ code, status }: { code: string; status: RecoveryStatus }) {
  const { values, set, bind } = useFields({ ...USUAL_SOURCE, confirm: '' });
  const action = useRecoveryAction(code);
  const source = sourceOf(values);
  const { state, progress } = status;
  // The server keeps its last report, which may be of other choices than those on screen.
  const isPreviewed = action.isSuccess && isEqual(action.variables, { action: 'preview', ...source });
  const report = isPreviewed && state === 'waiting' ? status.report : undefined;
  const isBusy = action.isPending || state === 'previewing';

  if (state === 'restoring' || state === 'starting') {
    return (
      <div role="status" className="flex flex-col gap-3">
        <p>Restoring. This page goes to sign-in once the server is ready.</p>
        <StepProgress
          {...(state === 'restoring' && progress
            ? progress
            : { step: 'Starting the server', done: 0, total: 0 })}
        />
      </div>
    );
  }
  return (
    <Form
      onSubmit={() =>
        action.mutate(
          report
            ? { action: 'restore', ...source, confirm: values.confirm }
            : { action: 'preview', ...source },
        )
      }
      pending={isBusy}
      error={action.error ?? (status.error ? { message: status.error } : null)}
    >
      <FoundBackups {...status} />
      <SourceFields
        backups={status.backups.filter(({ fault }) => !fault).map(backupOption)}
        value={values}
        onChange={set}
      />
      {state === 'previewing' && progress && <StepProgress {...progress} />}
      {report && (
        <>
          <Callout tone="success" role="status" title="Ready to restore">
            It brings back {formatHoldings(report)}. A damaged database is set aside, not deleted.
          </Callout>
          <Sources {...report} />
          <TextField label={`Type “${CONFIRMATION}” to confirm`} mono {...bind('confirm')} />
        </>
      )}
      <Button
        type="submit"
        variant="primary"
        loading={isBusy}
        unavailable={
          report && values.confirm !== CONFIRMATION ? 'Type the word exactly as shown.' : undefined
        }
      >
        {report ? 'Restore' : 'Preview'}
      </Button>
    </Form>
  );
}
