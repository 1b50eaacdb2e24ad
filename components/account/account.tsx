'use client';

import { LockKeyhole } from 'lucide-react';
import { tenantPath } from '@/components/console/navigation';
import { useMe } from '@/components/console/session';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { Link } from '@/components/ui/link';
import { PageHeader } from '@/components/ui/page-header';
import { ShortId } from '@/components/ui/short-id';
import { usePanel } from '@/components/ui/use-panel';
import { PasswordPanel } from './password-panel';
import { PersonalTokens } from './personal-tokens';
import { Sessions } from './sessions';

function Profile() {
  const { id, name, email, deploymentRole } = useMe();
  return (
    <Card title="Profile">
      <DescriptionList>
        <DescriptionItem label="Name">{name}</DescriptionItem>
        <DescriptionItem label="Sign-in">{email ?? 'Through your identity provider'}</DescriptionItem>
        <DescriptionItem label="Deployment role">
          {deploymentRole && <Badge>{deploymentRole}</Badge>}
        </DescriptionItem>
        <DescriptionItem label="ID">
          <ShortId id={id} />
        </DescriptionItem>
      </DescriptionList>
    </Card>
  );
}

function Memberships() {
  const { memberships } = useMe();
  return (
    <Card title="Memberships" flush>
      {memberships.length === 0 ? (
        <p className="p-4 text-muted">You belong to no tenant, so you see no tenant's content.</p>
      ) : (
        <ul aria-label="Memberships" className="divide-y">
          {memberships.map(({ tenantId, name, role, status }) => (
            <li key={tenantId} className="flex items-center gap-2 px-4 py-2.5">
              <Link href={tenantPath(tenantId)} className="link wrap-anywhere mr-auto">
                {name}
              </Link>
              {status === 'suspended' && (
                <Badge dot tone="danger">
                  Suspended
                </Badge>
              )}
              <Badge>{role}</Badge>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function Account() {
  const password = usePanel('password');
  const unavailable = useMe().email
    ? undefined
    : 'You sign in through an identity provider, not by password.';
  return (
    <>
      <PageHeader
        title="Account"
        actions={
          <Button icon={LockKeyhole} unavailable={unavailable} onClick={password.open}>
            Change password
          </Button>
        }
      />
      <div className="grid gap-3 md:grid-cols-2">
        <Profile />
        <Memberships />
      </div>
      <PersonalTokens />
      <Sessions />
      {password.isOpen && !unavailable && <PasswordPanel onClose={password.close} />}
    </>
  );
}
