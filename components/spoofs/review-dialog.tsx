'use client';

import { useState } from 'react';
import { client } from '@/components/console/api';
import { ActionDialog } from '@/components/ui/action-dialog';
import { TextAreaField } from '@/components/ui/fields';
import { counted } from '@/server/core/counted';

export function ReviewDialog({ ids, onClose }: { ids: string[]; onClose: () => void }) {
  const [note, setNote] = useState('');
  const events = counted(ids.length, 'event');
  return (
    <ActionDialog
      title={`Mark ${events} reviewed?`}
      confirmLabel="Mark reviewed"
      variant="primary"
      action={() => client.spoofs.review.mutate({ ids, note: note.trim() || null })}
      done={`${events} reviewed`}
      onClose={onClose}
    >
      <p>An event opens again if its sender repeats the claim.</p>

      <TextAreaField
        name="note"
        label="Note"
        hint="Optional. The tenant's admins can read it."
        rows={3}
        value={note}
        onChange={setNote}
      />
    </ActionDialog>
  );
}
