'use client';

import { useQuery } from '@tanstack/react-query';
import { ArchiveRestore, DatabaseBackup, FolderInput, FolderOutput, Timer } from 'lucide-react';
import { api, client } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { ActionButton } from '@/components/ui/action-button';
import { Button, ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { QueryState } from '@/components/ui/query-state';
import { usePanel } from '@/components/ui/use-panel';
import { BackupPolicy } from './backup-policy';
import { BackupTable } from './backup-table';
import { ExportDialog } from './export-dialog';
import { ImportPanel } from './import-panel';
import { useOpenJob } from './job';
import { JobHistory } from './job-history';

export function Backups() {
  const unavailable = useUnlessOperator();
  const query = useQuery(api.backups.list.queryOptions(undefined, { refetchInterval: 30_000 }));
  const exporting = usePanel('export');
  const importing = usePanel('import');
  const { open } = useOpenJob();
  return (
    <>
      <PageHeader
        title="Backups"
        description="With the journal, they hold every memory."
        actions={
          <>
            <Button icon={FolderInput} unavailable={unavailable} onClick={importing.open}>
              Import
            </Button>
            <Button icon={FolderOutput} unavailable={unavailable} onClick={exporting.open}>
              Export
            </Button>
            <ActionButton
              icon={Timer}
              unavailable={unavailable}
              action={() => client.backups.drill.mutate().then(open)}
              done="Drill started"
            >
              Run a drill
            </ActionButton>
            <ButtonLink icon={ArchiveRestore} unavailable={unavailable} href="/backups/restore">
              Restore
            </ButtonLink>
            <ActionButton
              variant="primary"
              icon={DatabaseBackup}
              unavailable={unavailable}
              action={() => client.backups.create.mutate()}
              done="Backup taken and verified"
            >
              Back up now
            </ActionButton>
          </>
        }
      />
      <QueryState query={query}>
        {(list) => (
          <>
            <BackupPolicy {...list} />
            <BackupTable {...list} />
          </>
        )}
      </QueryState>
      <JobHistory />
      {exporting.isOpen && !unavailable && <ExportDialog onClose={exporting.close} />}
      {importing.isOpen && !unavailable && <ImportPanel onClose={importing.close} />}
    </>
  );
}
