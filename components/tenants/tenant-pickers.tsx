'use client';

import { client } from '@/components/console/api';
import { useWholeList } from '@/components/console/use-whole-list';
import type { Option } from '@/components/ui/controls';
import type { FieldProps } from '@/components/ui/field-frame';
import { SelectField } from '@/components/ui/fields';
import { FilterSelect } from '@/components/ui/filter-bar';
import { optionsOf } from '@/components/ui/options-of';

function useTenantOptions(): Option<string>[] {
  const tenants = useWholeList(['every tenant'], (page) => client.tenants.list.query(page));
  return optionsOf(tenants, 'tenants', (items) => items.map(({ slug }) => ({ value: slug, label: slug })));
}

interface TenantFilterProps {
  value: string | null;
  onChange: (slug: string | null) => void;
  /** Choices that come before the tenants. */
  leading?: Option<string>[];
}

export function TenantFilter({ leading = [], ...select }: TenantFilterProps) {
  const options = [...leading, ...useTenantOptions()];
  return <FilterSelect label="Tenant" allLabel="All tenants" options={options} {...select} />;
}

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
