'use client';

import { CheckboxField } from '@/components/ui/choice-fields';
import type { Option } from '@/components/ui/controls';
import { SelectField } from '@/components/ui/fields';
import { formatDateTime } from '@/components/ui/format';

interface SourceChoice {
  /** Empty for the newest whole one. */
  backup: string;
  skipGaps: boolean;
}

export const USUAL_SOURCE: SourceChoice = { backup: '', skipGaps: false };

export const sourceOf = ({ backup, skipGaps }: SourceChoice) => ({ backup: backup || undefined, skipGaps });

export const describeBackup = ({ id, createdAt, kind }: { id: string; createdAt?: string; kind?: string }) =>
  createdAt ? `${formatDateTime(createdAt)} (${kind})` : id;

export const backupOption = (backup: Parameters<typeof describeBackup>[0]) => ({
  value: backup.id,
  label: describeBackup(backup),
});

interface SourceFieldsProps {
  backups: Option<string>[];
  value: SourceChoice;
  onChange: (changes: Partial<SourceChoice>) => void;
}

export function SourceFields({ backups, value, onChange }: SourceFieldsProps) {
  return (
    <details>
      <summary className="w-fit cursor-pointer rounded-xs py-0.5 font-medium">Advanced</summary>
      <div className="mt-3 flex flex-col gap-4">
        <SelectField
          name="backup"
          label="Base backup"
          hint="The journal is replayed on top of it."
          options={[{ value: '', label: 'The newest whole one' }, ...backups]}
          value={value.backup}
          onChange={(backup) => onChange({ backup })}
        />
        <CheckboxField
          name="skipGaps"
          label="Skip gaps in the journal"
          hint="What was written in a gap stays lost, and what was deleted in one may come back."
          value={value.skipGaps}
          onChange={(skipGaps) => onChange({ skipGaps })}
        />
      </div>
    </details>
  );
}
