'use client';

import { useMemo } from 'react';
import { HOUR_MS } from '@/server/core/time';
import { FilterSelect } from './filter-bar';
import { parseAsOption } from './use-filters';

const PERIODS = [
  { value: '1h', label: 'Last hour', hours: 1 },
  { value: '24h', label: 'Last 24 hours', hours: 24 },
  { value: '7d', label: 'Last 7 days', hours: 7 * 24 },
  { value: '30d', label: 'Last 30 days', hours: 30 * 24 },
  { value: '90d', label: 'Last 90 days', hours: 90 * 24 },
] as const;

type Period = (typeof PERIODS)[number]['value'];

export const parseAsPeriod = parseAsOption(PERIODS);

/** When the period starts. It is fixed once chosen, or every render would make a new query. */
export function usePeriodStart(period: Period | null) {
  return useMemo(() => {
    const hours = PERIODS.find(({ value }) => value === period)?.hours;
    return hours ? new Date(Date.now() - hours * HOUR_MS).toISOString() : undefined;
  }, [period]);
}

export function PeriodFilter(select: { value: Period | null; onChange: (period: Period | null) => void }) {
  return <FilterSelect label="Period" allLabel="Any time" options={PERIODS} {...select} />;
}
