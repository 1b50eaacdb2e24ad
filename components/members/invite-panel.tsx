'use client';

import { useMutation } from '@tanstack/react-query';
import type { Outputs } from '@/components/console/api';
import { RadioGroup } from '@/components/ui/choice-fields';
import type { Option } from '@/components/ui/controls';
import { TextField } from '@/components/ui/fields';
import { formatDateTime } from '@/components/ui/format';
import { ShownOncePanel } from '@/components/ui/shown-once-panel';
import { SidePanelForm } from '@/components/ui/side-panel-form';
import { useFields } from '@/components/ui/use-fields';

interface InvitePanelProps<Role extends string> {
  title: string;
  roles: readonly Option<Role>[];
  defaultRole: NoInfer<Role>;
  invite: (input: { label: string; role: Role }) => Promise<Outputs['members']['invite']>;
  onClose: () => void;
}

/** Asks who and in what role, then shows the link once. */
export function InvitePanel<Role extends string>({
  title,
  roles,
  defaultRole,
  invite,
  onClose,
}: InvitePanelProps<Role>) {
  const { values, bind } = useFields({ label: '', role: defaultRole });
  const { data: invitation, mutate, isPending, error } = useMutation({ mutationFn: invite, gcTime: 0 });

  if (invitation) {
    return (
      <ShownOncePanel
        title={`Invitation for ${invitation.label}`}
        description={`It works once, until ${formatDateTime(invitation.expiresAt)}.`}
        noun="invitation link"
        secret={invitation.url}
        onClose={onClose}
      >
        <p className="text-muted">
          Whoever opens it joins with the {values.role} role, so send it by a private channel.
        </p>
      </ShownOncePanel>
    );
  }

  return (
    <SidePanelForm
      title={title}
      description="You get a link to pass on. Bulkhead sends no email."
      submitLabel="Create invitation"
      pending={isPending}
      error={error}
      onClose={onClose}
      onSubmit={() => mutate(values)}
    >
      <TextField
        label="Who it is for"
        hint="A name or an address, to tell invitations apart."
        required
        {...bind('label')}
      />
      <RadioGroup label="Role" options={roles} {...bind('role')} />
    </SidePanelForm>
  );
}
