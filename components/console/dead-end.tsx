import { Lock, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { EmptyState, type EmptyStateProps } from '@/components/ui/empty-state';
import { PageHeader } from '@/components/ui/page-header';

function DeadEnd({ heading, ...state }: EmptyStateProps & { heading: string }) {
  return (
    <>
      <PageHeader title={heading} />
      <Card>
        <EmptyState action={<ButtonLink href="/">Go to the start page</ButtonLink>} {...state} />
      </Card>
    </>
  );
}

/** Says nothing of what was asked for, so another tenant's page looks exactly like an unknown one. */
export const NotFound = () => (
  <DeadEnd
    heading="Not found"
    icon={SearchX}
    title="There is nothing here"
    description="The page does not exist, or you have no access to it."
  />
);

export const NoAccess = ({ children }: { children: ReactNode }) => (
  <DeadEnd heading="No access" icon={Lock} title="You cannot open this page" description={children} />
);
