'use client';

import { useState } from 'react';
import { client } from '@/components/console/api';
import { useMe, useUnlessOperator } from '@/components/console/session';
import { useTenant } from '@/components/console/tenant';
import { ROLE_OPTIONS } from '@/components/members/roles';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { RadioGroup } from '@/components/ui/choice-fields';
import type { TenantRole } from '@/server/core/access';

/** For an operator or auditor who is not a member. */
export function JoinNotice() {
  const { slug: tenant, name } = useTenant();
  const { deploymentRole } = useMe();
  const unavailable = useUnlessOperator();
  const [isJoining, setJoining] = useState(false);
  const [role, setRole] = useState<TenantRole>('reader');

  return (
    <>
      <Callout
        title="You are not a member of this tenant"
        action={
          <Button unavailable={unavailable} onClick={() => setJoining(true)}>
            Join tenant
          </Button>
        }
      >
        As an {deploymentRole} you see its counts and logs, but none of its content.
      </Callout>
      {isJoining && (
        <ActionDialog
          title={`Join ${name}?`}
          confirmLabel="Join"
          variant="primary"
          action={() => client.members.join.mutate({ tenant, role })}
          done="You have joined the tenant"
          onClose={() => setJoining(false)}
        >
          <p>
            You will be able to read the team's content. <strong>It shows in the tenant's audit log</strong>,
            and its admins see you among the members.
          </p>

          <RadioGroup name="role" label="Role" options={ROLE_OPTIONS} value={role} onChange={setRole} />
        </ActionDialog>
      )}
    </>
  );
}
