'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, client, type Inputs } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { useWholeList } from '@/components/console/use-whole-list';
import { ActionDialog } from '@/components/ui/action-dialog';
import { RadioGroup } from '@/components/ui/choice-fields';
import { SelectField } from '@/components/ui/fields';
import { formatMemories } from '@/components/ui/format';
import { optionsOf } from '@/components/ui/options-of';
import { QueryState } from '@/components/ui/query-state';
import { useFields } from '@/components/ui/use-fields';
import { counted } from '@/server/core/counted';

type Removal = Inputs['members']['remove'];

const FATES = [
  { value: 'hand-over', label: 'Hand it over', hint: 'To a member, an agent or the whole team.' },
  { value: 'purge', label: 'Purge it', hint: 'It is deleted, and nobody can recall it.' },
] as const;

function HeirField({
  leaverId,
  ...field
}: {
  leaverId: string;
  name: string;
  value: string;
  onChange: (heir: string) => void;
}) {
  const { slug: tenant } = useTenant();
  const members = useQuery(api.members.list.queryOptions({ tenant }));
  const agents = useWholeList(['every agent', tenant], (page) =>
    client.agents.list.query({ tenant, ...page }),
  );
  const options = [
    { value: '', label: 'Choose…', disabled: true },
    { value: 'team', label: 'The team (everyone here can read it)' },
    ...optionsOf(members, 'members', (items) =>
      items.filter(({ disabledAt }) => !disabledAt).map(({ id, name }) => ({ value: id, label: name })),
    ),
    ...optionsOf(agents, 'agents', (items) =>
      items.map(({ id, name }) => ({ value: id, label: `Agent ${name}` })),
    ),
  ];
  return (
    <SelectField
      label="New owner"
      required
      options={options.filter(({ value }) => value !== leaverId)}
      {...field}
    />
  );
}

interface LeaverDialogProps {
  leaver: { id: string; name: string };
  noun: 'member' | 'agent';
  remove: (removal: Removal) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

/** Removes a member or an agent. Neither fate of their private content is preselected: one exposes it, one destroys it. */
export function LeaverDialog({ leaver: { id, name }, noun, remove, onClose, children }: LeaverDialogProps) {
  const { slug: tenant, name: tenantName } = useTenant();
  const held = useQuery(api.members.privateContent.queryOptions({ tenant, id }));
  const { values, bind } = useFields<{
    privateContent: NonNullable<Removal['privateContent']> | '';
    heir: string;
  }>({ privateContent: '', heir: '' });
  const privateContent = values.privateContent || undefined;
  const heir = privateContent === 'hand-over' ? values.heir : undefined;
  const holdsAny = held.data && held.data.memories + held.data.chunks > 0;

  return (
    <ActionDialog
      title={`Remove ${name} from ${tenantName}?`}
      confirmLabel={`Remove ${noun}`}
      requireTyped={privateContent === 'purge' ? name : undefined}
      unavailable={holdsAny && !privateContent ? 'Choose what becomes of the private content.' : undefined}
      action={() => remove({ tenant, id, privateContent, heir })}
      done={`Removed ${name}`}
      onClose={onClose}
    >
      {children}
      <QueryState query={held}>
        {({ memories, chunks }) =>
          holdsAny ? (
            <>
              <p>
                This {noun} privately holds <strong>{formatMemories(memories)}</strong> and{' '}
                <strong>{counted(chunks, 'chunk')}</strong>.
              </p>
              <div className="flex flex-col gap-3">
                <RadioGroup label="Private content" options={FATES} {...bind('privateContent')} />
                {privateContent === 'hand-over' && <HeirField leaverId={id} {...bind('heir')} />}
              </div>
            </>
          ) : (
            <p>This {noun} holds nothing privately.</p>
          )
        }
      </QueryState>
    </ActionDialog>
  );
}
