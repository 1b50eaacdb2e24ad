'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { pick } from 'es-toolkit';
import { useState } from 'react';
import { toast } from 'sonner';
import { api } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { TextField } from '@/components/ui/fields';
import { LoadFailure } from '@/components/ui/query-state';
import { SidePanel } from '@/components/ui/side-panel';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { inWholeBytes, PolicyFields } from './policy-fields';
import type { Tenant } from './tenant';

export function EditTenantPanel({ slug, onClose }: { slug: string; onClose: () => void }) {
  const query = useQuery(api.tenants.usage.queryOptions({ tenant: slug }));
  // Cached settings may be old, and saving them would undo someone's change.
  const [fresh, setFresh] = useState<Tenant>();
  if (!fresh && query.isFetchedAfterMount && query.isSuccess) setFresh(query.data);
  if (fresh) return <EditForm tenant={fresh} onClose={onClose} />;
  if (!query.isFetchedAfterMount) return null;
  return (
    <SidePanel title="Edit tenant" onClose={onClose}>
      <LoadFailure query={query} />
    </SidePanel>
  );
}

function EditForm({ tenant, onClose }: { tenant: Tenant; onClose: () => void }) {
  const { values, set, bind } = useFields(
    pick(tenant, ['name', 'spoofMode', 'maxChunks', 'maxBytes', 'maxMemories', 'requestsPerMinute']),
  );
  const update = useMutation(
    api.tenants.update.mutationOptions({
      onSuccess: () => {
        toast.success(`Saved ${tenant.slug}`);
        onClose();
      },
    }),
  );

  return (
    <SidePanelForm
      title={`Edit ${tenant.slug}`}
      description="Changes apply from the next request."
      submitLabel="Save"
      unavailable={useUnlessOperator()}
      onSubmit={() => update.mutate({ tenant: tenant.slug, ...inWholeBytes(values) })}
      pending={update.isPending}
      error={update.error}
      onClose={onClose}
    >
      <TextField label="Name" required {...bind('name')} />
      <PolicyFields values={values} set={set} />
    </SidePanelForm>
  );
}
