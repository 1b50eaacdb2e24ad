'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { sumBy } from 'es-toolkit';
import { Building2, FlaskConical, Plus } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { api, client } from '@/components/console/api';
import { tenantPath } from '@/components/console/navigation';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button, ButtonLink } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card } from '@/components/ui/card';
import { EmptyState } from '@/components/ui/empty-state';
import { Link } from '@/components/ui/link';
import { QueryState } from '@/components/ui/query-state';
import { counted } from '@/server/core/counted';
import type { Overview } from './concerns';

/** What a new deployment shows until it has tenants of its own and no samples. */
export function FirstSteps({ tenants }: Pick<Overview, 'tenants'>) {
  const addSamples = useMutation(
    api.deployment.addSamples.mutationOptions({
      // The answer holds the samples' tokens.
      gcTime: 0,
      onSuccess: () => toast.success('Sample data added'),
      onError: ({ message }) => toast.error('The sample data was not added', { description: message }),
    }),
  );
  const unlessOperator = useUnlessOperator();
  if (tenants.samples > 0 && !addSamples.isPending) return <SampleNotice />;
  if (tenants.active + tenants.suspended > tenants.samples) return null;

  return (
    <Card>
      <EmptyState
        icon={Building2}
        tone="accent"
        title="No tenants yet"
        description="A tenant is a team whose content no other can reach. To look around first, add two sample tenants with indexed content and a real spoof attempt."
        action={
          <>
            <ButtonLink
              variant="primary"
              icon={Plus}
              href="/tenants?panel=create"
              unavailable={unlessOperator}
            >
              Create your first tenant
            </ButtonLink>
            <Button
              icon={FlaskConical}
              unavailable={unlessOperator}
              loading={addSamples.isPending}
              onClick={() => addSamples.mutate()}
            >
              Add sample data
            </Button>
          </>
        }
      />
    </Card>
  );
}

function SampleNotice() {
  const samples = useQuery(api.tenants.list.queryOptions({ label: 'sample' }));
  const [removing, setRemoving] = useState(false);
  return (
    <Callout
      tone="accent"
      title="These figures include sample data"
      action={
        <Button size="sm" unavailable={useUnlessOperator()} onClick={() => setRemoving(true)}>
          Remove sample data
        </Button>
      }
    >
      <p className="flex flex-wrap gap-x-4">
        {samples.data?.items.map(({ slug, name }) => (
          <Link key={slug} href={tenantPath(slug)} className="link">
            {name}
          </Link>
        ))}
      </p>
      {removing && (
        <ActionDialog
          title="Remove the sample data?"
          confirmLabel="Remove"
          action={() => client.deployment.removeSamples.mutate()}
          done="Sample data removed"
          onClose={() => setRemoving(false)}
        >
          <QueryState query={samples}>
            {({ items }) => (
              <p>
                This deletes <strong>{counted(items.length, 'sample tenant')}</strong> with{' '}
                <strong>
                  {counted(
                    sumBy(items, ({ usage }) => usage.chunks),
                    'chunk',
                  )}
                </strong>
                , including anything you have pushed to them. Their audit rows stay.
              </p>
            )}
          </QueryState>
        </ActionDialog>
      )}
    </Callout>
  );
}
