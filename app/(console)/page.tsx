'use client';

import { MailQuestion } from 'lucide-react';
import { redirect } from 'next/navigation';
import { tenantPath } from '@/components/console/navigation';
import { useMe } from '@/components/console/session';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';

export default function StartPage() {
  const { deploymentRole, memberships } = useMe();
  if (deploymentRole) redirect('/overview');
  const first = memberships.find(({ status }) => status === 'active') ?? memberships[0];
  if (first) redirect(tenantPath(first.tenantId));
  return (
    <>
      <PageHeader title="Welcome" />
      <Card>
        <EmptyState
          icon={MailQuestion}
          title="You belong to no tenant yet"
          description="Ask a tenant's admin for an invitation link, and open it while you are signed in."
        />
      </Card>
    </>
  );
}
