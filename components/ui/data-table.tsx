'use client';

import { SearchX } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { Button } from './button';
import { cn } from './cn';
import { EmptyState, type EmptyStateProps } from './empty-state';
import { formatNumber } from './format';
import { Link } from './link';
import { Pager, type PagerState } from './pager';
import { LoadFailure, type Query, RefreshFailure } from './query-state';
import { RowMenu, type RowMenuProps } from './row-menu';
import { ScrollArea } from './scroll-area';
import { Skeleton } from './skeleton';

const hiddenBelow = { sm: 'max-sm:hidden', md: 'max-md:hidden', lg: 'max-lg:hidden', xl: 'max-xl:hidden' };

interface ColumnLayout {
  /** Aligns right, and groups the digits of a plain number. */
  numeric?: boolean;
  mono?: boolean;
  /** Hides a low-priority column on screens narrower than this. */
  hideBelow?: keyof typeof hiddenBelow;
  className?: string;
}

export interface Column<Row> extends ColumnLayout {
  /** Unique within the table. */
  header: string;
  cell: (row: Row) => ReactNode;
}

type List<Row> = readonly Row[] | { items: readonly Row[]; nextCursor?: string | null };

interface DataTableProps<Row> {
  label: string;
  query: Query<List<Row>>;
  columns: readonly Column<Row>[];
  rowId: (row: Row) => string;
  empty: EmptyStateProps;
  /** Tells "no matches" from "no data". */
  filters?: { active: boolean; clear: () => void };
  pager?: PagerState;
  /** Makes the first cell a link, so that cell must hold no control of its own. */
  rowHref?: (row: Row) => string;
  /** Makes the first cell a button, with the same restriction. */
  onRowClick?: (row: Row) => void;
  rowMenu?: (row: Row) => Omit<RowMenuProps, 'id'> & { id?: string };
}

const SKELETON_ROWS = [1, 2, 3, 4, 5];
const MENU_CELL = 'sticky right-0 bg-inherit max-lg:shadow-[inset_1px_0_var(--color-line)]';

/** For rows that are already loaded, as part of a larger answer. */
export function loadedRows<Row>(rows: readonly Row[]): Query<readonly Row[]> {
  return { data: rows, error: null, isFetching: false, refetch: () => undefined };
}

export function DataTable<Row>(props: DataTableProps<Row>) {
  const { label, query, columns, rowId, pager, rowMenu } = props;
  const page = query.data && ('items' in query.data ? query.data : { items: query.data, nextCursor: null });
  const loading = !page && !query.error;
  const rows = page?.items ?? [];

  return (
    <div className="flex min-w-0 flex-col gap-3">
      <RefreshFailure query={query} />
      <div className="overflow-clip rounded-lg border bg-surface">
        {loading || rows.length > 0 ? (
          <ScrollArea label={label}>
            <table aria-label={label} aria-busy={loading || query.isPlaceholderData} className="w-full">
              <thead>
                <tr className="h-8 bg-canvas text-left text-muted text-xs">
                  {columns.map((column) => (
                    <th
                      key={column.header}
                      scope="col"
                      className={cn(alignment(column), 'whitespace-nowrap font-medium')}
                    >
                      {column.header}
                    </th>
                  ))}
                  {rowMenu && (
                    <th scope="col" className={cn(MENU_CELL, 'w-10')}>
                      <span className="sr-only">Actions</span>
                    </th>
                  )}
                </tr>
              </thead>
              <tbody>
                {loading && <SkeletonRows columns={columns} hasMenu={Boolean(rowMenu)} />}
                {rows.map((row) => (
                  <BodyRow key={rowId(row)} row={row} {...props} />
                ))}
              </tbody>
            </table>
          </ScrollArea>
        ) : (
          <NoRows {...props} />
        )}
      </div>
      {pager && <Pager pager={pager} nextCursor={page?.nextCursor} />}
    </div>
  );
}

function BodyRow<Row>({
  row,
  columns,
  rowId,
  rowHref,
  onRowClick,
  rowMenu,
}: DataTableProps<Row> & { row: Row }) {
  const opens = Boolean(rowHref ?? onRowClick);
  return (
    <tr
      onClick={opens ? forwardClickToOpener : undefined}
      className={cn('h-10 border-t bg-surface', opens && 'cursor-pointer hover:bg-subtle')}
    >
      {columns.map((column, index) => {
        const content = cellContent(column.cell(row), column);
        return (
          <td key={column.header} className={cellClasses(column)}>
            {index === 0 && opens ? (
              <RowOpener href={rowHref?.(row)} onClick={() => onRowClick?.(row)}>
                {content}
              </RowOpener>
            ) : (
              content
            )}
          </td>
        );
      })}
      {rowMenu && (
        <td className={cn(MENU_CELL, 'px-1.5 text-right leading-0')}>
          <RowMenu id={rowId(row)} {...rowMenu(row)} />
        </td>
      )}
    </tr>
  );
}

const alignment = ({ numeric, hideBelow }: ColumnLayout) =>
  cn(
    'px-2 first:pl-3 sm:px-3',
    numeric && 'whitespace-nowrap text-right tabular-nums',
    hideBelow && hiddenBelow[hideBelow],
  );

const cellClasses = (layout: ColumnLayout) =>
  cn(
    'wrap-break-word max-w-36 py-1.5 sm:max-w-sm',
    alignment(layout),
    layout.mono && 'font-mono text-xs',
    layout.className,
  );

function cellContent(value: ReactNode, { numeric }: ColumnLayout): ReactNode {
  if (value === null || value === undefined) return <span className="text-muted">–</span>;
  return numeric && typeof value === 'number' ? formatNumber(value) : value;
}

function SkeletonRows({
  columns,
  hasMenu,
}: {
  columns: readonly (ColumnLayout & { header: string })[];
  hasMenu: boolean;
}) {
  return SKELETON_ROWS.map((row) => (
    <tr key={row} aria-hidden className="h-10 border-t">
      {columns.map((column) => (
        <td key={column.header} className={alignment(column)}>
          <Skeleton className={cn('h-3', row % 2 ? 'w-2/3' : 'w-1/2', column.numeric && 'ml-auto')} />
        </td>
      ))}
      {hasMenu && <td />}
    </tr>
  ));
}

function NoRows<Row>({ query, empty, filters, pager }: DataTableProps<Row>) {
  if (query.data === undefined) return <LoadFailure query={query} />;
  if (pager?.cursor) {
    return (
      <EmptyState
        title="Nothing on this page"
        description="The list has changed since this page was opened."
      />
    );
  }
  if (filters?.active) {
    return (
      <EmptyState
        icon={SearchX}
        title="No matches"
        description="Nothing fits the current search and filters."
        action={
          <Button size="sm" onClick={filters.clear}>
            Clear filters
          </Button>
        }
      />
    );
  }
  return <EmptyState {...empty} />;
}

/** The real control behind a clickable row, which is what the keyboard and screen readers use. */
function RowOpener({ href, onClick, children }: { href?: string; onClick: () => void; children: ReactNode }) {
  const shared = {
    'data-row-opener': '',
    className: 'max-w-full rounded-xs text-left font-medium hover:underline',
  };
  return href ? (
    <Link href={href} {...shared}>
      {children}
    </Link>
  ) : (
    <button type="button" onClick={onClick} {...shared}>
      {children}
    </button>
  );
}

function forwardClickToOpener({ target, currentTarget: row }: MouseEvent<HTMLTableRowElement>) {
  // React also bubbles clicks from the row's menu, which is outside the row in the document.
  if (!(target instanceof Element) || !row.contains(target)) return;
  if (target.closest('a, button, input, select, label') || window.getSelection()?.toString()) return;
  const opener = row.querySelector<HTMLElement>('[data-row-opener]');
  opener?.focus();
  opener?.click();
}
