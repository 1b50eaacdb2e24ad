'use client';

import { KeyRound, UserRound } from 'lucide-react';
import { tenantPath } from '@/components/console/navigation';
import { useTenant } from '@/components/console/tenant';
import { ButtonLink } from '@/components/ui/button';

/** The two places where a token for this tenant is made. */
export function TokenLinks() {
  const { slug, role, unless } = useTenant();
  return (
    <div className="flex flex-wrap gap-2">
      <ButtonLink
        href={tenantPath(slug, '/tokens?panel=create')}
        icon={KeyRound}
        unavailable={unless('tenant:manage')}
      >
        Make an agent token
      </ButtonLink>
      <ButtonLink
        href={`/account?${new URLSearchParams({ panel: 'token', tenant: slug })}`}
        icon={UserRound}
        unavailable={role ? undefined : 'Only a member of this tenant can have a personal token for it.'}
      >
        Make a personal token
      </ButtonLink>
    </div>
  );
}
