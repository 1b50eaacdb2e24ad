'use client';

import type { FieldProps } from '@/components/ui/field-frame';
import { SelectField } from '@/components/ui/fields';
import { useTenantOptions } from './tenant-filter';

interface TenantFieldProps extends FieldProps<string> {
  /** Names the choice of no tenant, whose value is empty. */
  noneLabel: string;
  required?: boolean;
}

export function TenantField({ noneLabel, ...field }: TenantFieldProps) {
  const tenants = useTenantOptions();
  // A link can name a tenant that is not on offer, such as one whose rows are lost.
  const isUnlisted = field.value && !tenants.some(({ value }) => value === field.value);
  const unlisted = isUnlisted ? [{ value: field.value, label: field.value }] : [];
  return <SelectField options={[{ value: '', label: noneLabel }, ...unlisted, ...tenants]} {...field} />;
}
