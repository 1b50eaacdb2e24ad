'use client';

import { useState } from 'react';
import { client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { StepProgress } from '@/components/ui/step-progress';
import type { ModelStatus } from './model';
import { ModelFacts } from './model-facts';

export function ChangeProgress({ next }: { next: NonNullable<ModelStatus['next']> }) {
  const unavailable = useUnlessOperator();
  const [isCancelling, setIsCancelling] = useState(false);
  return (
    <Card
      title="Next model"
      description="It takes over by itself once everything is embedded."
      actions={
        <Button size="sm" unavailable={unavailable} onClick={() => setIsCancelling(true)}>
          Cancel change
        </Button>
      }
    >
      <div className="flex flex-col gap-4">
        <ModelFacts {...next} />
        <StepProgress step="Embedding chunks" done={next.done} total={next.total} />
        {next.error && (
          <Callout tone="warning" role="status" title="The change is held up">
            {next.error}
          </Callout>
        )}
      </div>
      {isCancelling && (
        <ActionDialog
          title={`Cancel the change to ${next.model}?`}
          confirmLabel="Cancel change"
          cancelLabel="Keep going"
          action={() => client.embedding.cancel.mutate()}
          done="Change cancelled"
          onClose={() => setIsCancelling(false)}
        >
          The active model stays, and what the next one has embedded so far is discarded.
        </ActionDialog>
      )}
    </Card>
  );
}
