'use client';

import { Undo2 } from 'lucide-react';
import { useState } from 'react';
import { useOpenJob } from '@/components/backups/job';
import { client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';

export function UndoButton({ jobId: id }: { jobId: string }) {
  const [isAsking, setIsAsking] = useState(false);
  const { open } = useOpenJob();
  return (
    <div>
      <Button icon={Undo2} unavailable={useUnlessOperator()} onClick={() => setIsAsking(true)}>
        Undo
      </Button>
      {isAsking && (
        <ActionDialog
          title="Undo this restore?"
          confirmLabel="Undo restore"
          action={() => client.restores.undo.mutate({ id }).then(open)}
          done="Undo started"
          onClose={() => setIsAsking(false)}
        >
          <p>
            What it added is removed again, and what it removed comes back. What users have done since stays.
          </p>
          <p>Only the latest restore can be undone.</p>
        </ActionDialog>
      )}
    </div>
  );
}
