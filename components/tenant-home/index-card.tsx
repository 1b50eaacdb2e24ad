'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { client, type Outputs } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { counted } from '@/server/core/counted';

function Verdict({ records, falseStamps, missing, examples }: Outputs['indexing']['check']) {
  const checked = `${counted(records, 'record')} checked`;
  if (falseStamps + missing === 0) {
    return (
      <Callout tone="success" role="status" title="The index matches the database">
        {checked}.
      </Callout>
    );
  }
  return (
    <Callout tone="warning" role="status" title="The index needs a rebuild">
      {checked}: {counted(falseStamps, 'false stamp')}, {counted(missing, 'missing chunk')}. Search never
      returns a record with a false stamp.
      <details className="mt-1">
        <summary className="cursor-pointer font-medium">Show examples</summary>
        <p className="whitespace-pre-line font-mono text-xs">{examples.join('\n')}</p>
      </details>
    </Callout>
  );
}

export function IndexCard() {
  const { slug: tenant, name, unless } = useTenant();
  // It reads every record, so it runs only when asked to.
  const check = useMutation({ mutationFn: () => client.indexing.check.query({ tenant }) });
  const [isRebuilding, setRebuilding] = useState(false);

  return (
    <Card
      title="Search index"
      description="A disposable copy of the database."
      actions={
        <>
          <Button size="sm" loading={check.isPending} onClick={() => check.mutate()}>
            Check index
          </Button>
          <Button size="sm" unavailable={unless('tenant:manage')} onClick={() => setRebuilding(true)}>
            Rebuild
          </Button>
        </>
      }
    >
      {check.data ? (
        <Verdict {...check.data} />
      ) : check.error ? (
        <Callout tone="danger" role="alert" title="The check could not run">
          {check.error.message}
        </Callout>
      ) : (
        <p className="text-muted">
          A check compares the stamp on every indexed record with the database, and looks for chunks that are
          missing.
        </p>
      )}
      {isRebuilding && (
        <ActionDialog
          title={`Rebuild the index of ${name}?`}
          confirmLabel="Rebuild index"
          variant="primary"
          action={() => client.indexing.rebuild.mutate({ tenant }).then(check.reset)}
          done="Rebuild started"
          onClose={() => setRebuilding(false)}
        >
          Nothing is lost, and nothing is embedded again. Until it finishes, search finds some content by
          keyword only.
        </ActionDialog>
      )}
    </Card>
  );
}
