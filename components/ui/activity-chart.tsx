'use client';

import { sumBy } from 'es-toolkit';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { formatCompact, formatNumber, type Instant, LOCALE } from './format';
import { type Tone, toneColor } from './tone';

// Daily buckets are cut at midnight UTC; a local date would name the wrong day west of Greenwich.
const dayFormat = new Intl.DateTimeFormat(LOCALE, { month: 'short', day: 'numeric', timeZone: 'UTC' });
const timeFormats = {
  day: { tick: dayFormat, full: dayFormat },
  hour: {
    tick: new Intl.DateTimeFormat(LOCALE, { timeStyle: 'short', hourCycle: 'h23' }),
    full: new Intl.DateTimeFormat(LOCALE, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' }),
  },
};

const axis = { axisLine: false, tickLine: false, tick: { fill: 'var(--color-muted)', fontSize: 11 } };

interface Series<Key extends string> {
  key: Key;
  label: string;
  tone?: Tone;
}

interface ActivityChartProps<Key extends string> {
  label: string;
  /** One per bucket, oldest first, empty buckets included. */
  points: readonly ({ time: Instant } & Record<NoInfer<Key>, number>)[];
  /** Stacked in this order. */
  series: readonly Series<Key>[];
  bucket: keyof typeof timeFormats;
  height?: number;
}

export function ActivityChart<Key extends string>({
  label,
  points,
  series,
  bucket,
  height = 160,
}: ActivityChartProps<Key>) {
  const { tick, full } = timeFormats[bucket];
  const data = points.map((point) => ({ time: new Date(point.time).getTime(), counts: point }));
  const total = (key: Key) => sumBy(points, (point) => point[key]);
  const quiet = series.every(({ key }) => total(key) === 0);

  function renderTooltip({ label: time }: { label?: string | number }) {
    const point = data.find((candidate) => candidate.time === time);
    if (!point) return null;
    return (
      <div className="flex flex-col gap-1 rounded-md border border-line-strong bg-raised px-2.5 py-2 text-xs shadow-overlay">
        <span className="font-medium">{full.format(point.time)}</span>
        {series.map((one) => (
          <SeriesValue key={one.key} series={one} value={point.counts[one.key]} />
        ))}
      </div>
    );
  }

  return (
    <figure aria-label={label} className="relative flex min-w-0 flex-col gap-3">
      <div className="flex flex-wrap gap-x-4 gap-y-1 text-xs">
        {series.map((one) => (
          <SeriesValue key={one.key} series={one} value={total(one.key)} />
        ))}
      </div>
      {quiet ? (
        <p style={{ height }} className="grid place-items-center rounded-md border border-dashed text-muted">
          None in this period
        </p>
      ) : (
        <>
          {/* The table below says the same to screen readers. Recharts' layers take focus on click. */}
          <div aria-hidden className="**:outline-none">
            <BarChart
              responsive
              data={data}
              accessibilityLayer={false}
              style={{ width: '100%', height }}
              margin={{ top: 8, right: 0, bottom: 0, left: 0 }}
              barCategoryGap="15%"
            >
              <CartesianGrid vertical={false} stroke="var(--color-line)" />
              <XAxis
                {...axis}
                dataKey="time"
                height={22}
                minTickGap={32}
                tickFormatter={(time: number) => tick.format(time)}
              />
              <YAxis
                {...axis}
                width={40}
                tickCount={4}
                interval={0}
                allowDecimals={false}
                tickFormatter={formatCompact}
              />
              <Tooltip
                content={renderTooltip}
                cursor={{ fill: 'var(--color-subtle)' }}
                isAnimationActive={false}
              />
              {series.map(({ key, tone = 'accent' }) => (
                <Bar
                  key={key}
                  dataKey={(point: (typeof data)[number]) => point.counts[key]}
                  stackId="all"
                  fill={toneColor(tone)}
                  maxBarSize={28}
                  isAnimationActive={false}
                />
              ))}
            </BarChart>
          </div>
          <div className="sr-only">
            <table>
              <caption>{label}</caption>
              <thead>
                <tr>
                  <th scope="col">Time</th>
                  {series.map((one) => (
                    <th key={one.key} scope="col">
                      {one.label}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {data.map(({ time, counts }) => (
                  <tr key={time}>
                    <th scope="row" suppressHydrationWarning>
                      {full.format(time)}
                    </th>
                    {series.map(({ key }) => (
                      <td key={key}>{formatNumber(counts[key])}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </>
      )}
    </figure>
  );
}

function SeriesValue({
  series: { label, tone = 'accent' },
  value,
}: {
  series: Series<string>;
  value: number;
}) {
  return (
    <span className="flex items-center gap-1.5">
      <span aria-hidden className="size-2 rounded-xs" style={{ background: toneColor(tone) }} />
      <span className="text-muted">{label}</span>
      <span className="ml-auto font-medium tabular-nums">{formatNumber(value)}</span>
    </span>
  );
}
