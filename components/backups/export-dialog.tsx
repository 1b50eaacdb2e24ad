'use client';

import { useState } from 'react';
import { client } from '@/components/console/api';
import { TenantField } from '@/components/tenants/tenant-pickers';
import { ActionDialog } from '@/components/ui/action-dialog';

/** Without a slug, it asks which tenant. */
export function ExportDialog({ slug, onClose }: { slug?: string; onClose: () => void }) {
  const [tenant, setTenant] = useState(slug ?? '');
  return (
    <ActionDialog
      title={`Export ${slug ?? 'a tenant'}?`}
      confirmLabel="Export"
      variant="primary"
      action={() => client.backups.export.mutate({ tenant })}
      done={({ location }) => `Exported to ${location}`}
      onClose={onClose}
    >
      <p>
        Its repos and memories, private ones too, are written to the backup target, for another deployment to
        import. The export shows in the tenant's audit log.
      </p>
      {!slug && (
        <TenantField
          name="tenant"
          label="Tenant"
          noneLabel="Choose…"
          required
          value={tenant}
          onChange={setTenant}
        />
      )}
    </ActionDialog>
  );
}
