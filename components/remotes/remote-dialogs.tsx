'use client';

import { client } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { ActionDialog } from '@/components/ui/action-dialog';
import { heldDeletionsOf, type Remote } from './remote';

interface RemoteDialogProps {
  remote: Remote;
  onClose: () => void;
}

export function ConfirmDeletionsDialog({ remote, onClose }: RemoteDialogProps) {
  const { slug: tenant } = useTenant();
  const held = heldDeletionsOf(remote);
  return (
    <ActionDialog
      title={`Pull ${remote.repoSlug} and allow deletions?`}
      confirmLabel="Pull and delete"
      action={() => client.remotes.pull.mutate({ tenant, id: remote.id, confirmDeletions: true })}
      done="Pull started"
      onClose={onClose}
    >
      {held && (
        <p>
          The last pull would have deleted <strong>{held}</strong>.
        </p>
      )}
      <p>
        This pull deletes every file that is not on <strong>{remote.branch}</strong> now, even if that is the
        whole repo. Later pulls ask again.
      </p>
    </ActionDialog>
  );
}

export function RemoveRemoteDialog({ remote, onClose }: RemoteDialogProps) {
  const { slug: tenant } = useTenant();
  return (
    <ActionDialog
      title={`Remove the remote of ${remote.repoSlug}?`}
      confirmLabel="Remove remote"
      action={() => client.remotes.remove.mutate({ tenant, id: remote.id })}
      done="Remote removed"
      onClose={onClose}
    >
      The server stops pulling <strong>{remote.url}</strong>, and its webhook stops working. The files that
      were pulled stay.
    </ActionDialog>
  );
}
