'use client';

import { RadioGroup } from '@/components/ui/choice-fields';
import { NumberField } from '@/components/ui/fields';
import { formatNumber } from '@/components/ui/format';
import { SPOOF_MODE_LABELS, type Tenant, useDeploymentDefaults } from './tenant';

export type TenantPolicy = Pick<
  Tenant,
  'spoofMode' | 'maxChunks' | 'maxBytes' | 'maxMemories' | 'requestsPerMinute'
>;

const MiB = 2 ** 20;

interface PolicyFieldsProps {
  values: TenantPolicy;
  set: (changes: Partial<TenantPolicy>) => void;
}

export function PolicyFields({ values, set }: PolicyFieldsProps) {
  const defaults = useDeploymentDefaults();
  const quota = (name: Exclude<keyof TenantPolicy, 'spoofMode'>) => ({
    name,
    min: 1,
    placeholder: 'No limit',
    value: values[name],
    onChange: (value: number | null) => set({ [name]: value }),
  });

  return (
    <>
      <RadioGroup
        name="spoofMode"
        label="Spoof mode"
        hint="A false claim is recorded in every mode."
        value={values.spoofMode ?? 'default'}
        onChange={(mode) => set({ spoofMode: mode === 'default' ? null : mode })}
        options={[
          {
            value: 'default',
            label: 'Follow the deployment',
            hint: defaults && `Now set to ${defaults.spoofMode}.`,
          },
          {
            value: 'overwrite',
            label: SPOOF_MODE_LABELS.overwrite,
            hint: 'Store the content under the true stamp, and warn the sender.',
          },
          { value: 'reject', label: SPOOF_MODE_LABELS.reject, hint: 'Refuse the whole push.' },
        ]}
      />
      <fieldset>
        <legend className="font-semibold">Quotas</legend>
        <p className="mb-3 text-muted text-xs">
          Lowering a quota deletes nothing. It refuses what would exceed it.
        </p>
        <div className="grid grid-cols-2 gap-4">
          <NumberField label="Chunks" {...quota('maxChunks')} />
          <NumberField
            label="Storage (MiB)"
            {...quota('maxBytes')}
            min={0}
            step="any"
            value={values.maxBytes && values.maxBytes / MiB}
            onChange={(size) => set({ maxBytes: size && size * MiB })}
          />
          <NumberField label="Memories" {...quota('maxMemories')} />
          <NumberField
            label="Requests a minute"
            {...quota('requestsPerMinute')}
            placeholder={defaults && `Default: ${formatNumber(defaults.requestsPerMinute)}`}
          />
        </div>
      </fieldset>
    </>
  );
}

/** A size typed in MiB may hold a fraction of a byte. Rounding while it is typed would change the digits. */
export const inWholeBytes = <Values extends TenantPolicy>(values: Values): Values => ({
  ...values,
  maxBytes: values.maxBytes && Math.round(values.maxBytes),
});
