'use client';

import { useQuery } from '@tanstack/react-query';
import { api } from '@/components/console/api';
import type { Option } from '@/components/ui/controls';
import { FilterSelect } from '@/components/ui/filter-bar';

interface TenantFilterProps {
  value: string | null;
  onChange: (slug: string | null) => void;
  /** Choices that come before the tenants. */
  leading?: Option<string>[];
}

export function useTenantOptions(): Option<string>[] {
  const tenants = useQuery(api.tenants.list.queryOptions({ limit: 200 })).data?.items ?? [];
  return tenants.map(({ slug }) => ({ value: slug, label: slug }));
}

/** Offers the first page of tenants. Any other is reached from one of its rows, or by its own log. */
export function TenantFilter({ leading = [], ...select }: TenantFilterProps) {
  const options = [...leading, ...useTenantOptions()];
  return <FilterSelect label="Tenant" allLabel="All tenants" options={options} {...select} />;
}
