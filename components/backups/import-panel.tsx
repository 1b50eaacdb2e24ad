'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { FolderInput } from 'lucide-react';
import { api } from '@/components/console/api';
import { TenantField } from '@/components/tenants/tenant-pickers';
import { RadioGroup } from '@/components/ui/choice-fields';
import { EmptyState } from '@/components/ui/empty-state';
import { QueryState } from '@/components/ui/query-state';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { Snippet } from '@/components/ui/snippet';
import { useFields } from '@/components/ui/use-fields';
import { useOpenJob } from './job';

const KINDS = { export: 'A tenant exported from Bulkhead', bundle: 'A Neo.mjs backup bundle' };

export function ImportPanel({ onClose }: { onClose: () => void }) {
  const query = useQuery(api.imports.list.queryOptions(undefined, { refetchInterval: 3000 }));
  const { values, bind } = useFields({ name: '', unownedTo: '' });
  const { open } = useOpenJob();
  const start = useMutation(
    api.imports.start.mutationOptions({
      onSuccess: (job) => {
        onClose();
        open(job);
      },
    }),
  );
  const chosen = query.data?.items.find(({ name }) => name === values.name);
  const isBundle = chosen?.kind === 'bundle';

  return (
    <SidePanelForm
      title="Import"
      description="An export becomes a new tenant, under the slug that it had. A bundle adds what is not here yet."
      submitLabel="Start import"
      unavailable={chosen ? undefined : 'Choose what to import.'}
      pending={start.isPending}
      error={start.error}
      onClose={onClose}
      onSubmit={() =>
        start.mutate({ name: values.name, unownedTo: (isBundle && values.unownedTo) || undefined })
      }
    >
      <QueryState query={query}>
        {({ items, folder }) => (
          <>
            <Snippet title="Imports folder" code={folder} />
            {items.length === 0 ? (
              <EmptyState
                icon={FolderInput}
                title="Nothing to import"
                description="Copy an export or a Neo.mjs bundle into that folder on the server, and it shows here."
              />
            ) : (
              <RadioGroup
                label="What to import"
                options={items.map(({ name, kind }) => ({ value: name, label: name, hint: KINDS[kind] }))}
                {...bind('name')}
              />
            )}
          </>
        )}
      </QueryState>
      {isBundle && (
        <TenantField
          label="Tenant for ownerless content"
          hint="It takes the bundle's shared memories, and the memories and chunks that name no owner."
          noneLabel="None"
          {...bind('unownedTo')}
        />
      )}
    </SidePanelForm>
  );
}
