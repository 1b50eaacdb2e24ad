'use client';

import { X } from 'lucide-react';
import { parseAsString } from 'nuqs';
import { TenantFilter } from '@/components/tenants/tenant-pickers';
import { Button } from '@/components/ui/button';
import { FilterSelect } from '@/components/ui/filter-bar';
import { PeriodFilter, parseAsPeriod, usePeriodStart } from '@/components/ui/period-filter';
import { parseAsOption, useFilters } from '@/components/ui/use-filters';
import { FIELD_NOUNS, type SpoofEvent } from './spoof-event';

const STATUSES = [
  { value: 'open', label: 'Open' },
  { value: 'reviewed', label: 'Reviewed' },
] as const;

const OUTCOMES = [
  { value: 'overwritten', label: 'Overwritten' },
  { value: 'rejected', label: 'Rejected' },
] as const;

const FIELDS = (Object.keys(FIELD_NOUNS) as SpoofEvent['field'][]).map((value) => ({ value, label: value }));

const PARSERS = {
  tenant: parseAsString,
  status: parseAsOption(STATUSES),
  field: parseAsOption(FIELDS),
  outcome: parseAsOption(OUTCOMES),
  credential: parseAsString,
  period: parseAsPeriod,
};

/** The filters in the URL, and as `input` for the API. */
export function useSpoofFilters() {
  const filters = useFilters(PARSERS);
  const { tenant, status, field, outcome, credential, period } = filters.values;
  const input = {
    tenantId: tenant || undefined,
    status: status ?? undefined,
    field: field ?? undefined,
    outcome: outcome ?? undefined,
    credentialId: credential || undefined,
    since: usePeriodStart(period),
  };
  return { ...filters, input };
}

export function SpoofFilters({ withTenant }: { withTenant: boolean }) {
  const { values, set } = useFilters(PARSERS);
  return (
    <>
      {withTenant && <TenantFilter value={values.tenant} onChange={(tenant) => set({ tenant })} />}
      <FilterSelect
        label="Status"
        allLabel="All statuses"
        options={STATUSES}
        value={values.status}
        onChange={(status) => set({ status })}
      />
      <FilterSelect
        label="Field"
        allLabel="All fields"
        options={FIELDS}
        value={values.field}
        onChange={(field) => set({ field })}
      />
      <FilterSelect
        label="Outcome"
        allLabel="All outcomes"
        options={OUTCOMES}
        value={values.outcome}
        onChange={(outcome) => set({ outcome })}
      />
      <PeriodFilter value={values.period} onChange={(period) => set({ period })} />
      {values.credential && (
        <Button
          icon={X}
          className="border-accent/50 bg-accent-soft"
          onClick={() => set({ credential: null })}
        >
          <span className="sr-only">Stop showing </span>One credential only
        </Button>
      )}
    </>
  );
}
