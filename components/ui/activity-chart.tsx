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

interface Series {
  label: string;
  tone: Tone;
}

interface ActivityChartProps {
  series: Series;
  /** One per bucket, oldest first, empty buckets included. */
  points: readonly { time: Instant; count: number }[];
  bucket: keyof typeof timeFormats;
  height: number;
}

export function ActivityChart({ series, points, bucket, height }: ActivityChartProps) {
  const { tick, full } = timeFormats[bucket];
  const label = `${series.label} by the ${bucket}`;
  const data = points.map(({ time, count }) => ({ time: new Date(time).getTime(), count }));
  const total = sumBy(points, ({ count }) => count);

  function renderTooltip({ label: time }: { label?: string | number }) {
    const point = data.find((candidate) => candidate.time === time);
    if (!point) return null;
    return (
      <div className="flex flex-col gap-1 rounded-md border border-line-strong bg-raised px-2.5 py-2 text-xs shadow-overlay">
        <span className="font-medium">{full.format(point.time)}</span>
        <SeriesValue {...series} value={point.count} />
      </div>
    );
  }

  return (
    <figure aria-label={label} className="relative flex min-w-0 flex-col gap-3">
      <div className="flex text-xs">
        <SeriesValue {...series} value={total} />
      </div>
      {total === 0 ? (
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
              <Bar dataKey="count" fill={toneColor(series.tone)} maxBarSize={28} isAnimationActive={false} />
            </BarChart>
          </div>
          <div className="sr-only">
            <table>
              <caption>{label}</caption>
              <thead>
                <tr>
                  <th scope="col">Time</th>
                  <th scope="col">{series.label}</th>
                </tr>
              </thead>
              <tbody>
                {data.map(({ time, count }) => (
                  <tr key={time}>
                    <th scope="row" suppressHydrationWarning>
                      {full.format(time)}
                    </th>
                    <td>{formatNumber(count)}</td>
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

function SeriesValue({ label, tone, value }: Series & { value: number }) {
  return (
    <span className="flex items-center gap-1.5">
      <span aria-hidden className="size-2 rounded-xs" style={{ background: toneColor(tone) }} />
      <span className="text-muted">{label}</span>
      <span className="ml-auto font-medium tabular-nums">{formatNumber(value)}</span>
    </span>
  );
}
