'use client';

import { tenantPath } from '@/components/console/navigation';
import { useMe } from '@/components/console/session';
import { Badge } from '@/components/ui/badge';
import type { Column } from '@/components/ui/data-table';
import { Link } from '@/components/ui/link';
import { TimeAgo } from '@/components/ui/time-ago';
import type { User } from './user-dialogs';

function Person({ id, name, email, issuer }: User) {
  return (
    <div className="wrap-anywhere">
      <span className="font-medium">{name}</span> {id === useMe().id && <Badge tone="accent">You</Badge>}
      <span className="block text-muted text-xs">{email ?? `Signs in through ${issuer}`}</span>
    </div>
  );
}

function Memberships({ memberships }: User) {
  return (
    <ul className="flex flex-wrap gap-x-3 text-xs/6">
      {memberships.map(({ tenantId, role }) => (
        <li key={tenantId}>
          <Link href={tenantPath(tenantId, '/members')} className="link font-mono">
            {tenantId}
          </Link>{' '}
          <span className="text-muted">{role}</span>
        </li>
      ))}
    </ul>
  );
}

export const USER_COLUMNS: Column<User>[] = [
  { header: 'Person', cell: (user) => <Person {...user} /> },
  { header: 'Role', cell: ({ deploymentRole }) => deploymentRole && <Badge>{deploymentRole}</Badge> },
  {
    header: 'Tenants',
    hideBelow: 'md',
    cell: (user) => (user.memberships.length > 0 ? <Memberships {...user} /> : null),
  },
  {
    header: 'Status',
    cell: ({ disabledAt }) => (
      <Badge dot tone={disabledAt ? 'danger' : 'success'}>
        {disabledAt ? 'Disabled' : 'Active'}
      </Badge>
    ),
  },
  { header: 'Joined', hideBelow: 'lg', cell: ({ createdAt }) => <TimeAgo time={createdAt} /> },
];
