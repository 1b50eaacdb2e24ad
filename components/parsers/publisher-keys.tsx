'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound, Pencil, Trash2 } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { toast } from 'sonner';
import { api, client, type Outputs } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { DataTable } from '@/components/ui/data-table';
import { TextAreaField, TextField } from '@/components/ui/fields';
import { Section } from '@/components/ui/section';
import { ShortId } from '@/components/ui/short-id';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { TimeAgo } from '@/components/ui/time-ago';
import { useFields } from '@/components/ui/use-fields';

type Key = Outputs['publisherKeys']['list']['items'][number];

const NEW = 'new';

function KeyPanel({ known, onClose }: { known: Key | undefined; onClose: () => void }) {
  const { values, bind } = useFields({
    name: known?.name ?? '',
    publicKey: known?.publicKey ?? '',
    tenants: known?.tenants.join(', ') ?? '',
  });
  const { mutate, isPending, error } = useMutation(
    api.publisherKeys.trust.mutationOptions({
      onSuccess: ({ name }) => {
        toast.success(`${name} is trusted`);
        onClose();
      },
    }),
  );
  return (
    <SidePanelForm
      title={known ? `Edit ${known.name}` : 'Trust a publisher key'}
      description="A parser that this key has signed runs for these tenants without a review."
      submitLabel={known ? 'Save' : 'Trust'}
      onSubmit={() => mutate({ ...values, tenants: values.tenants.split(/[\s,]+/).filter(Boolean) })}
      pending={isPending}
      error={error}
      onClose={onClose}
    >
      <TextField {...bind('name')} required label="Name" />
      <TextAreaField
        {...bind('publicKey')}
        required
        mono
        readOnly={Boolean(known)}
        label="Public key"
        hint="The text of the .pub file that bulkhead parser keygen wrote."
      />
      <TextField
        {...bind('tenants')}
        required
        mono
        label="Tenants"
        hint="Slugs, with commas between. Taking one away disables the key's parsers there."
      />
    </SidePanelForm>
  );
}

export function PublisherKeys() {
  const unavailable = useUnlessOperator();
  const query = useQuery(api.publisherKeys.list.queryOptions());
  const [openId, setOpenId] = useQueryState('key', { history: 'push' });
  const [removing, setRemoving] = useState<Key>();
  const open = query.data?.items.find(({ id }) => id === openId);

  return (
    <Section
      title="Publisher keys"
      actions={
        <Button icon={KeyRound} unavailable={unavailable} onClick={() => setOpenId(NEW)}>
          Trust a key
        </Button>
      }
    >
      <DataTable
        label="Publisher keys"
        query={query}
        columns={[
          { header: 'Name', className: 'wrap-anywhere', cell: ({ name }) => name },
          { header: 'Key', hideBelow: 'sm', cell: ({ id }) => <ShortId id={id} label="key ID" /> },
          { header: 'Trusted for', className: 'wrap-anywhere', cell: ({ tenants }) => tenants.join(', ') },
          { header: 'Added', hideBelow: 'lg', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
        ]}
        rowId={({ id }) => id}
        rowMenu={(key) => ({
          name: key.name,
          actions: [
            { label: 'Edit', icon: Pencil, unavailable, onSelect: () => setOpenId(key.id) },
            { label: 'Remove', icon: Trash2, danger: true, unavailable, onSelect: () => setRemoving(key) },
          ],
        })}
        empty={{
          icon: KeyRound,
          title: 'No trusted keys',
          description:
            "A trusted publisher's signature stands in for your review, for the tenants that you name.",
        }}
      />
      {(open || openId === NEW) && <KeyPanel known={open} onClose={() => setOpenId(null)} />}
      {removing && (
        <ActionDialog
          title={`Remove ${removing.name}?`}
          confirmLabel="Remove key"
          action={() => client.publisherKeys.remove.mutate({ id: removing.id })}
          done={`${removing.name} removed`}
          onClose={() => setRemoving(undefined)}
        >
          Every parser that runs on its signature stops at once, for{' '}
          <strong>{removing.tenants.join(', ')}</strong>.
        </ActionDialog>
      )}
    </Section>
  );
}
