'use client';

import { useOpenJob } from '@/components/backups/job';
import { JobReport } from '@/components/backups/job-report';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { PageHeader } from '@/components/ui/page-header';
import { RestoreForm } from './restore-form';

export function Restore() {
  const job = useOpenJob();
  return (
    <>
      <PageHeader
        title="Restore"
        breadcrumbs={[{ label: 'Backups', href: '/backups' }]}
        description="From the backups and the journal. Tenants that you leave out stay online and untouched."
        actions={job.id && <Button onClick={job.close}>New restore</Button>}
      />
      {job.id ? (
        <Card>
          <JobReport key={job.id} id={job.id} />
        </Card>
      ) : (
        <RestoreForm />
      )}
    </>
  );
}
