'use client';

import { useMutation } from '@tanstack/react-query';
import { deburr } from 'es-toolkit';
import { useRouter } from 'next/navigation';
import { toast } from 'sonner';
import { api } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useUnlessOperator } from '@/components/console/session';
import { TextField } from '@/components/ui/fields';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';
import { inWholeBytes, PolicyFields, type TenantPolicy } from './policy-fields';

const BLANK: TenantPolicy & { name: string; slug: string } = {
  name: '',
  slug: '',
  spoofMode: null,
  maxChunks: null,
  maxBytes: null,
  maxMemories: null,
  requestsPerMinute: null,
};

const suggestSlug = (name: string) =>
  deburr(name)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 64)
    .replace(/^-|-$/g, '');

export function CreateTenantPanel({ onClose }: { onClose: () => void }) {
  const router = useRouter();
  const { values, set, bind } = useFields(BLANK);
  const create = useMutation(
    api.tenants.create.mutationOptions({
      onSuccess: ({ slug }) => {
        toast.success(`Created ${slug}`);
        // Replacing, so that Back does not reopen the form.
        router.replace(tenantPath(slug));
      },
    }),
  );
  const slugFollowsName = values.slug === suggestSlug(values.name);

  function rename(changes: { name?: string; slug?: string }) {
    set(changes);
    // "That slug is taken" would otherwise stay under a different one.
    if (create.isError) create.reset();
  }

  return (
    <SidePanelForm
      title="New tenant"
      description="Its content, members and tokens are sealed off from every other tenant."
      submitLabel="Create tenant"
      unavailable={useUnlessOperator()}
      onSubmit={() => create.mutate(inWholeBytes(values))}
      pending={create.isPending || create.isSuccess}
      error={create.error}
      onClose={onClose}
    >
      <TextField
        label="Name"
        required
        {...bind('name')}
        onChange={(name) => rename({ name, ...(slugFollowsName && { slug: suggestSlug(name) }) })}
      />
      <TextField
        label="Slug"
        required
        mono
        hint="Stamped on all of its content. It cannot be changed, and is never used again."
        {...bind('slug')}
        onChange={(slug) => rename({ slug })}
      />
      <PolicyFields values={values} set={set} />
    </SidePanelForm>
  );
}
