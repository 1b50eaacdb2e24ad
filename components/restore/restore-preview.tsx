'use client';

import { sumBy } from 'es-toolkit';
import { ArchiveRestore } from 'lucide-react';
import { useState } from 'react';
import { useOpenJob } from '@/components/backups/job';
import { client, type Inputs } from '@/components/console/api';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatDateTime, formatMemories } from '@/components/ui/format';
import { counted } from '@/server/core/counted';
import { ChangeTable, type RestoreReport, Sources } from './changes';

export type RestoreRequest = Inputs['restores']['preview'];

interface PreviewProps {
  request: RestoreRequest;
  report: RestoreReport;
}

function Consequences({ request: { at, reviveDeleted }, report: { tenants } }: PreviewProps) {
  const total = (count: Exclude<keyof (typeof tenants)[number], 'tenantId'>) =>
    sumBy(tenants, (tenant) => tenant[count]);
  const amounts = (memories: number, chunks: number) =>
    [memories > 0 && formatMemories(memories), chunks > 0 && counted(chunks, 'chunk')]
      .filter(Boolean)
      .join(' and ');
  const added = amounts(total('memoriesRestored'), total('chunksRestored'));
  const removed = amounts(total('memoriesRemoved'), total('chunksRemoved'));
  const deleted = amounts(total('memoriesDeletedSince'), 0);
  return (
    <>
      <Callout
        tone={removed ? 'danger' : 'neutral'}
        title={`It adds ${added || 'no content'} and removes ${removed || 'nothing'}`}
      >
        {removed && at && `Whatever was written after ${formatDateTime(at)} goes.`}
      </Callout>
      {deleted &&
        (reviveDeleted ? (
          <Callout tone="warning" title={`That includes ${deleted} that users deleted`}>
            Their owners deleted them on purpose, and will be able to read them again.
          </Callout>
        ) : (
          <Callout title={`It leaves out ${deleted} that users deleted`}>
            They existed at that time. To have them too, tick “Bring back deleted memories”.
          </Callout>
        ))}
    </>
  );
}

export function RestorePreview({ request, report }: PreviewProps) {
  const [isConfirming, setIsConfirming] = useState(false);
  const { open } = useOpenJob();
  const target = request.tenant ?? 'everything';
  return (
    <div className="flex flex-col gap-3">
      <Consequences request={request} report={report} />
      <ChangeTable tenants={report.tenants} />
      <Sources {...report} />
      <Button
        variant="primary"
        icon={ArchiveRestore}
        className="self-start"
        onClick={() => setIsConfirming(true)}
      >
        Restore…
      </Button>
      {isConfirming && (
        <ActionDialog
          title={`Restore ${target}?`}
          confirmLabel="Restore"
          requireTyped={target}
          action={() => client.restores.start.mutate({ ...request, confirm: target }).then(open)}
          done="Restore started"
          onClose={() => setIsConfirming(false)}
        >
          <Consequences request={request} report={report} />

          <p>
            A safety copy is taken first, so that you can undo this. A tenant's writes pause while it is
            restored.
          </p>
        </ActionDialog>
      )}
    </div>
  );
}
