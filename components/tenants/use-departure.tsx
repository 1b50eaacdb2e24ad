'use client';

import { FolderOutput, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { ExportDialog } from '@/components/backups/export-dialog';
import { useUnlessOperator } from '@/components/console/session';
import { SHARED_TENANT } from '@/server/core/access';
import { EraseDialog } from './erasure';
import type { Tenant } from './tenant';

/** Export and Erase, for buttons or a menu. Render `dialog` once. */
export function useDeparture() {
  const unlessOperator = useUnlessOperator();
  const [asked, setAsked] = useState<{ slug: string; Dialog: typeof EraseDialog }>();

  function actionsFor({ slug, eraseAt }: Pick<Tenant, 'slug' | 'eraseAt'>) {
    const unlessOrdinary =
      slug === SHARED_TENANT ? 'Every tenant reads this one. Delete its repos instead.' : undefined;
    return [
      {
        label: 'Export',
        icon: FolderOutput,
        danger: false,
        unavailable: unlessOperator,
        onSelect: () => setAsked({ slug, Dialog: ExportDialog }),
      },
      {
        label: 'Erase',
        icon: Trash2,
        danger: true,
        unavailable: unlessOperator ?? (eraseAt ? 'Its erasure is already scheduled.' : unlessOrdinary),
        onSelect: () => setAsked({ slug, Dialog: EraseDialog }),
      },
    ];
  }

  return {
    actionsFor,
    dialog: asked && <asked.Dialog slug={asked.slug} onClose={() => setAsked(undefined)} />,
  };
}
