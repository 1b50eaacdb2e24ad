'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { isEqual } from 'es-toolkit';
import { ScanSearch } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import { SUBSTRATE_NAMES } from '@/components/backups/job';
import { api, client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { TenantField } from '@/components/tenants/tenant-pickers';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CheckboxField, RadioGroup } from '@/components/ui/choice-fields';
import { EmptyState } from '@/components/ui/empty-state';
import { TextField } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { optionsOf } from '@/components/ui/options-of';
import { useFields } from '@/components/ui/use-fields';
import { parseAsOption } from '@/components/ui/use-filters';
import { RestorePreview, type RestoreRequest } from './restore-preview';
import { backupOption, SourceFields, sourceOf, USUAL_SOURCE } from './source-fields';

const CONTENTS = [
  {
    value: 'all',
    label: 'Everything',
    hint: 'Memories, the knowledge base, and any lost tokens, members and audit rows.',
  },
  { value: 'memory', label: SUBSTRATE_NAMES.memory },
  { value: 'kb', label: SUBSTRATE_NAMES.kb },
] as const;

const PARSERS = {
  tenant: parseAsString.withDefault(''),
  substrate: parseAsOption(CONTENTS).withDefault('all'),
};

const pointsFor = (hasMemories: boolean) => [
  {
    value: 'latest',
    label: 'The latest point',
    hint: 'Adds what is lost. Removes nothing, and respects deletions.',
  },
  {
    value: 'past',
    label: 'A point in time',
    hint: 'Puts memories back as they were then, and removes later ones.',
    disabled: !hasMemories,
  },
];

function instantOf(localTime: string) {
  const date = new Date(localTime);
  return Number.isNaN(date.getTime()) ? localTime : date.toISOString();
}

export function RestoreForm() {
  const [{ tenant, substrate }, setScope] = useQueryStates(PARSERS);
  const { values, set, bind } = useFields({ point: 'latest', at: '', reviveDeleted: false, ...USUAL_SOURCE });
  const backups = useQuery(api.backups.list.queryOptions());
  // Not a query: it rebuilds a whole database, so it must run only when asked.
  const preview = useMutation({
    mutationFn: (request: RestoreRequest) => client.restores.preview.query(request),
  });
  const hasMemories = substrate !== 'kb';
  const point = hasMemories ? values.point : 'latest';
  const request: RestoreRequest = {
    tenant: tenant || undefined,
    substrate: substrate === 'all' ? undefined : substrate,
    ...(point === 'past' && { at: instantOf(values.at), reviveDeleted: values.reviveDeleted }),
    ...sourceOf(values),
  };
  const isCurrent = isEqual(preview.variables, request);

  return (
    <div className="grid items-start gap-4 lg:grid-cols-[24rem_minmax(0,1fr)]">
      <Card title="What to restore">
        <Form
          onSubmit={() => preview.mutate(request)}
          pending={preview.isPending}
          error={isCurrent ? preview.error : null}
        >
          <TenantField
            name="tenant"
            label="Tenant"
            noneLabel="Every tenant"
            value={tenant}
            onChange={(tenant) => {
              setScope({ tenant });
              // It may be the other tenant's export.
              set({ backup: USUAL_SOURCE.backup });
            }}
          />
          <RadioGroup
            name="substrate"
            label="Content"
            options={CONTENTS}
            value={substrate}
            onChange={(substrate) => setScope({ substrate })}
          />
          <RadioGroup label="Restore to" options={pointsFor(hasMemories)} {...bind('point')} value={point} />
          {point === 'past' && (
            <>
              <TextField
                label="Date and time"
                type="datetime-local"
                step={1}
                required
                hint={`In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`}
                {...bind('at')}
              />
              <CheckboxField
                label="Bring back deleted memories"
                hint="Those that users deleted on purpose after that time."
                {...bind('reviveDeleted')}
              />
            </>
          )}
          <SourceFields
            backups={optionsOf(backups, 'backups', (items) =>
              items.filter((backup) => backup.tenant === null || backup.tenant === tenant).map(backupOption),
            )}
            value={values}
            onChange={set}
          />
          <Button
            type="submit"
            icon={ScanSearch}
            loading={preview.isPending}
            unavailable={useUnlessOperator()}
          >
            Preview
          </Button>
        </Form>
      </Card>
      <Card title="What it would change">
        {isCurrent && preview.data ? (
          <RestorePreview request={request} report={preview.data} />
        ) : (
          <EmptyState
            icon={ScanSearch}
            title={preview.isPending ? 'Checking the backups and the journal…' : 'Preview first'}
            description="A preview counts what would be added and removed. It changes nothing."
          />
        )}
      </Card>
    </div>
  );
}
