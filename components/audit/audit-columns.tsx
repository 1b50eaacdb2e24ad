import type { Column } from '@/components/ui/data-table';
import { TimeAgo } from '@/components/ui/time-ago';
import { type AuditRow, chainName, changesOf } from './audit-row';

/** Leaves out what was only set to nothing. The row's panel has every field. */
const summaryOf = (row: AuditRow) =>
  changesOf(row)
    .filter(({ before, after }) => before !== undefined || after !== 'null')
    .map(({ field, before, after }) => {
      const values = [before, after].filter((value) => value !== undefined);
      return `${field}: ${values.join(' → ')}`;
    })
    .join(', ');

export const auditColumns = ({ withChain }: { withChain: boolean }): Column<AuditRow>[] => [
  { header: 'Action', mono: true, className: 'whitespace-nowrap', cell: ({ action }) => action },
  { header: 'Actor', className: 'truncate max-sm:max-w-24 sm:max-w-48', cell: ({ actorName }) => actorName },
  {
    header: 'Target and change',
    hideBelow: 'md',
    className: 'w-2/5 sm:max-w-0',
    cell: (row) => (
      <>
        <span className="block truncate">{row.target}</span>
        <span className="block truncate font-mono text-muted text-xs">{summaryOf(row)}</span>
      </>
    ),
  },
  {
    header: withChain ? 'Chain and row' : 'Row',
    mono: true,
    hideBelow: 'sm',
    cell: ({ chain, seq }) => (
      <span className="flex max-w-48 gap-1.5">
        {withChain && <span className="truncate">{chainName(chain)}</span>}
        <span className="shrink-0 text-muted">#{seq}</span>
      </span>
    ),
  },
  { header: 'Time', cell: ({ at }) => <TimeAgo time={at} /> },
];
