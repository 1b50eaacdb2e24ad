'use client';

import { AuthCard } from '@/components/ui/auth-card';
import { Callout } from '@/components/ui/callout';
import { QueryState } from '@/components/ui/query-state';
import { Snippet } from '@/components/ui/snippet';
import { useFragment } from '@/components/ui/use-fragment';
import { useRecoveryStatus, useSignInOnceReady } from './recovery-api';
import { RecoveryForm } from './recovery-form';

function WithoutCode() {
  return (
    <AuthCard
      title="Bulkhead is waiting to be restored"
      description="Its database is missing or damaged, and it will not start empty."
    >
      <p>
        An operator can restore it with the one-time link that the server printed when it started, in its
        terminal or its log. Or stop the server, and run this on its host:
      </p>
      <Snippet command code="bulkhead restore --latest --yes" />
    </AuthCard>
  );
}

function WithCode({ code }: { code: string }) {
  const query = useRecoveryStatus(code);
  const status = query.data;
  // The endpoint goes away as the restored server starts, so a failure to refresh is then no news.
  return (
    <AuthCard title="Restore Bulkhead">
      {status ? (
        <>
          <Callout tone="danger" title="Bulkhead will not start empty">
            {status.cause}.
          </Callout>
          <RecoveryForm code={code} status={status} />
        </>
      ) : (
        <QueryState query={query}>{() => null}</QueryState>
      )}
    </AuthCard>
  );
}

export function Recovery() {
  const code = useFragment();
  useSignInOnceReady();
  if (code === undefined) return null;
  return code ? <WithCode key={code} code={code} /> : <WithoutCode />;
}
