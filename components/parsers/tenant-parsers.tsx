'use client';

import { useQuery } from '@tanstack/react-query';
import { Puzzle, Undo2, Upload } from 'lucide-react';
import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { cliCommand } from '@/components/connect/commands';
import { api, client, smoothly } from '@/components/console/api';
import { useTenant } from '@/components/console/tenant';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { DataTable } from '@/components/ui/data-table';
import { PageHeader } from '@/components/ui/page-header';
import { usePager } from '@/components/ui/pager';
import { PackagePanel } from './package-panel';
import { type Parser, parserColumns, titleOf } from './parser';
import { ShippedParsers } from './shipped-parsers';
import { TenantParserPanel } from './tenant-parser-panel';

const SUBMIT = 'submit';

const columns = parserColumns({
  header: 'Reason',
  hideBelow: 'sm',
  className: 'w-1/3 max-w-0',
  cell: ({ reason, pauses }) => <span className="block truncate">{reason ?? pauses[0]?.cause}</span>,
});

function unlessWithdrawable({ tenantId, status }: Parser) {
  if (!tenantId) return 'An operator installed it for every tenant.';
  return status === 'pending' || status === 'approved' ? undefined : `It is ${status}.`;
}

export function TenantParsers() {
  const { slug: tenant, unless } = useTenant();
  const pager = usePager();
  const [panel, setPanel] = useQueryState('panel', { history: 'push' });
  const [withdrawing, setWithdrawing] = useState<Parser>();
  const query = useQuery(api.tenantParsers.list.queryOptions({ tenant, cursor: pager.cursor }, smoothly));
  const open = query.data?.items.find(({ id }) => id === panel);

  return (
    <>
      <PageHeader
        title="Parsers"
        description="A parser cuts files of your own formats into chunks. On the server it runs in a sandbox, once an operator has approved it. On your machine, with push --parser, it needs no approval."
        actions={
          <Button
            variant="primary"
            icon={Upload}
            unavailable={unless('kb:write')}
            onClick={() => setPanel(SUBMIT)}
          >
            Submit a parser
          </Button>
        }
      />
      <DataTable
        label="Parsers"
        query={query}
        columns={columns}
        rowId={({ id }) => id}
        onRowClick={({ id }) => setPanel(id)}
        rowMenu={(parser) => ({
          name: titleOf(parser),
          actions: [
            {
              label: 'Withdraw',
              icon: Undo2,
              unavailable: unless('tenant:manage') ?? unlessWithdrawable(parser),
              onSelect: () => setWithdrawing(parser),
            },
          ],
        })}
        pager={pager}
        empty={{
          icon: Puzzle,
          title: 'No parsers of your own',
          description: 'This command writes one that works, to start from.',
          command: cliCommand('parser', 'init', 'my-parser'),
        }}
      />
      <ShippedParsers />
      {panel === SUBMIT && !unless('kb:write') && (
        <PackagePanel
          title="Submit a parser"
          description="An operator reads it before it runs. Any change needs a new review."
          submitLabel="Submit"
          withSignature
          send={(submission) => client.tenantParsers.submit.mutate({ tenant, ...submission })}
          onClose={() => setPanel(null)}
        />
      )}
      {open && <TenantParserPanel parser={open} onClose={() => setPanel(null)} />}
      {withdrawing && (
        <ActionDialog
          title={`Withdraw ${titleOf(withdrawing)}?`}
          confirmLabel="Withdraw"
          action={() => client.tenantParsers.withdraw.mutate({ tenant, id: withdrawing.id })}
          done={`${titleOf(withdrawing)} withdrawn`}
          onClose={() => setWithdrawing(undefined)}
        >
          It will not run until it is submitted again. Its files keep their chunks until their next push.
        </ActionDialog>
      )}
    </>
  );
}
