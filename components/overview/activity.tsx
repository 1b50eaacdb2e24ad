'use client';

import { useQuery } from '@tanstack/react-query';
import { groupBy, sumBy } from 'es-toolkit';
import { useQueryState } from 'nuqs';
import { api, type Outputs } from '@/components/console/api';
import { ActivityChart } from '@/components/ui/activity-chart';
import { Card } from '@/components/ui/card';
import { QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import { SegmentedControl } from '@/components/ui/segmented-control';
import { Skeleton } from '@/components/ui/skeleton';
import { parseAsOption } from '@/components/ui/use-filters';

const RANGES = [
  { value: '24h', label: '24 h' },
  { value: '7d', label: '7 d' },
  { value: '30d', label: '30 d' },
] as const;
const DAYS = { '24h': 1, '7d': 7, '30d': 30 };

const SERIES = {
  pushes: { label: 'Pushes', tone: 'accent' },
  searches: { label: 'Searches', tone: 'success' },
  spoofs: { label: 'Spoof attempts', tone: 'warning' },
} as const;

type Measure = keyof typeof SERIES;
type Hours = Outputs['deployment']['activity']['items'];

const useRange = () => useQueryState('range', parseAsOption(RANGES).withDefault('24h'));

function pointsOf(hours: Hours, measure: Measure, days: number) {
  if (days === 1) return hours.map((counts) => ({ time: counts.hour, count: counts[measure] }));
  // The oldest day is only partly covered, and would look like a quiet one.
  return Object.entries(groupBy(hours, ({ hour }) => hour.slice(0, 10)))
    .slice(-days)
    .map(([time, ofDay]) => ({ time, count: sumBy(ofDay, (counts) => counts[measure]) }));
}

export function RangePicker() {
  const [range, setRange] = useRange();
  return <SegmentedControl label="Chart range" options={RANGES} value={range} onChange={setRange} />;
}

interface MeasureChartProps {
  measure: Measure;
  /** Leave out for the whole deployment. */
  tenant?: string;
  height?: number;
}

/** One count over the range that the page's RangePicker chose. */
export function MeasureChart({ measure, tenant, height = 150 }: MeasureChartProps) {
  const days = DAYS[useRange()[0]];
  const hours = days * 24;
  const live = { refetchInterval: 60_000 };
  const query = useQuery(
    tenant
      ? api.tenants.activity.queryOptions({ tenant, hours }, live)
      : api.deployment.activity.queryOptions({ hours }, live),
  );
  const bucket = days === 1 ? 'hour' : 'day';
  const skeleton = (
    <div style={{ height }} className="mt-7">
      <Skeleton className="h-full" />
    </div>
  );
  return (
    <QueryState query={query} skeleton={skeleton}>
      {({ items }) => (
        <ActivityChart
          points={pointsOf(items, measure, days)}
          series={SERIES[measure]}
          bucket={bucket}
          height={height}
        />
      )}
    </QueryState>
  );
}

export function Activity({ tenant }: { tenant?: string }) {
  return (
    <Section title="Activity" actions={<RangePicker />}>
      <div className="grid gap-3 md:grid-cols-3">
        {(['pushes', 'searches', 'spoofs'] as const).map((measure) => (
          <Card key={measure}>
            <MeasureChart measure={measure} tenant={tenant} />
          </Card>
        ))}
      </div>
    </Section>
  );
}
