'use client';

import type { Outputs } from '@/components/console/api';
import { PushReport } from '@/components/pushes/push-report';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatNumber } from '@/components/ui/format';
import { SidePanel } from '@/components/ui/side-panel';
import { counted } from '@/server/core/counted';

interface UploadResultProps {
  summary: Outputs['ingest'];
  chosen: number;
  onClose: () => void;
}

export function UploadResult({ summary, chosen, onClose }: UploadResultProps) {
  const { changedFiles, errorCount, warnings, pushId } = summary;
  const skipped = warnings.filter(({ code }) => code === 'KB_FILE_SKIPPED').length;
  const faults = [
    ...(skipped > 0 ? [`${counted(skipped, 'file')} skipped`] : []),
    ...(errorCount > 0 ? [counted(errorCount, 'error')] : []),
  ];
  return (
    <SidePanel title="Upload report" onClose={onClose} footer={<Button onClick={onClose}>Done</Button>}>
      <Callout
        role="status"
        tone={errorCount > 0 ? 'danger' : skipped > 0 ? 'warning' : 'success'}
        title={`${formatNumber(changedFiles)} of ${counted(chosen, 'file')} added or changed`}
      >
        {faults.length > 0
          ? `${faults.join(' and ')}: see below.`
          : changedFiles < chosen && 'The rest were already stored as they are.'}
      </Callout>
      <PushReport id={pushId} />
    </SidePanel>
  );
}
