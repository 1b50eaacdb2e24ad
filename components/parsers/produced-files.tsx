'use client';

import { useQuery } from '@tanstack/react-query';
import { sumBy } from 'es-toolkit';
import { RefreshCw, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { api, client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionDialog } from '@/components/ui/action-dialog';
import { Button } from '@/components/ui/button';
import { DataTable, loadedRows } from '@/components/ui/data-table';
import { QueryState } from '@/components/ui/query-state';
import { Section } from '@/components/ui/section';
import { counted } from '@/server/core/counted';
import type { Review } from './parser';

export function ProducedFiles({ parser: { id, parserId, status } }: { parser: Review }) {
  const unlessOperator = useUnlessOperator();
  const [open, setOpen] = useState<'remove' | 'resync'>();
  const query = useQuery(api.parsers.files.queryOptions({ id }));
  const repos = (query.data?.items ?? []).map((repo, at) => ({ ...repo, at }));
  const files = counted(
    sumBy(repos, (repo) => repo.files),
    'file',
  );
  const unavailable = unlessOperator ?? (status === 'approved' ? 'Revoke the parser first.' : undefined);
  const dialog = (action: 'remove' | 'resync') => ({
    action: () => client.parsers.cleanUp.mutate({ id, action, confirm: parserId }),
    onClose: () => setOpen(undefined),
  });

  return (
    <Section
      title="Files that it produced"
      description={repos.length > 0 && "The tenant's members see each path on their own Parsers page."}
      actions={
        repos.length > 0 && (
          <>
            <Button icon={RefreshCw} unavailable={unavailable} onClick={() => setOpen('resync')}>
              Mark for re-sync
            </Button>
            <Button icon={Trash2} unavailable={unavailable} onClick={() => setOpen('remove')}>
              Remove files
            </Button>
          </>
        )
      }
    >
      <QueryState query={query}>
        {() =>
          repos.length === 0 ? (
            <p className="text-muted">No stored file came from this version.</p>
          ) : (
            <DataTable
              label="Files that it produced"
              query={loadedRows(repos)}
              columns={[
                { header: 'Tenant', cell: ({ tenantId }) => tenantId },
                {
                  header: 'Repo',
                  className: 'wrap-anywhere',
                  cell: ({ repoSlug }) => repoSlug ?? <span className="text-muted">Private content</span>,
                },
                { header: 'Files', numeric: true, cell: (repo) => repo.files },
                { header: 'Chunks', numeric: true, cell: ({ chunks }) => chunks },
              ]}
              rowId={({ at }) => String(at)}
              empty={{ title: 'No files' }}
            />
          )
        }
      </QueryState>
      {open === 'resync' && (
        <ActionDialog
          {...dialog(open)}
          title={`Mark ${counted(repos.length, 'repo')} for re-sync?`}
          confirmLabel="Mark for re-sync"
          variant="primary"
          done="Marked for re-sync"
        >
          The {files} can still be found until the next push, which parses each again without this version.
        </ActionDialog>
      )}
      {open === 'remove' && (
        <ActionDialog
          {...dialog(open)}
          title={`Remove ${files}?`}
          confirmLabel="Remove files"
          requireTyped={parserId}
          done="Files removed"
        >
          This takes{' '}
          <strong>
            {counted(
              sumBy(repos, ({ chunks }) => chunks),
              'chunk',
            )}
          </strong>{' '}
          out of search, and marks the repos for re-sync. Only a new push brings the files back.
        </ActionDialog>
      )}
    </Section>
  );
}
