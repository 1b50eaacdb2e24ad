'use client';

import { useQuery } from '@tanstack/react-query';
import { Link2, LogOut, UserCheck, UserPen, Users, UserX } from 'lucide-react';
import { parseAsString } from 'nuqs';
import { type ComponentType, useState } from 'react';
import { api, smoothly } from '@/components/console/api';
import { useUnlessOperator } from '@/components/console/session';
import { DataTable } from '@/components/ui/data-table';
import { FilterBar, SearchBox } from '@/components/ui/filter-bar';
import { usePager } from '@/components/ui/pager';
import { useFilters } from '@/components/ui/use-filters';
import { USER_COLUMNS } from './user-columns';
import {
  DisableDialog,
  EnableDialog,
  ResetLinkDialog,
  RoleDialog,
  SignOutDialog,
  type User,
  type UserDialogProps,
} from './user-dialogs';

const FILTERS = { search: parseAsString.withDefault('') };

export function People() {
  const unlessOperator = useUnlessOperator();
  const filters = useFilters(FILTERS);
  const pager = usePager();
  const [open, setOpen] = useState<{ Dialog: ComponentType<UserDialogProps>; user: User }>();
  const { search } = filters.values;
  const query = useQuery(
    api.users.list.queryOptions({ search: search.trim() || undefined, cursor: pager.cursor }, smoothly),
  );

  function menuOf(user: User) {
    const opens = (Dialog: ComponentType<UserDialogProps>, obstacle?: string) => ({
      unavailable: unlessOperator ?? obstacle,
      onSelect: () => setOpen({ Dialog, user }),
    });
    const unlessPassword = user.email ? undefined : 'This person signs in without a password.';
    const actions = [
      { label: 'Change role', icon: UserPen, ...opens(RoleDialog) },
      { label: 'Make reset link', icon: Link2, ...opens(ResetLinkDialog, unlessPassword) },
      { label: 'Sign out everywhere', icon: LogOut, ...opens(SignOutDialog) },
      user.disabledAt
        ? { label: 'Enable', icon: UserCheck, ...opens(EnableDialog) }
        : { label: 'Disable', icon: UserX, danger: true, ...opens(DisableDialog) },
    ];
    return { name: user.name, actions };
  }

  return (
    <>
      <FilterBar>
        <SearchBox
          label="Search by name or email"
          value={search}
          onChange={(search) => filters.set({ search })}
        />
      </FilterBar>
      <DataTable
        label="People"
        query={query}
        columns={USER_COLUMNS}
        rowId={({ id }) => id}
        rowMenu={menuOf}
        filters={filters}
        pager={pager}
        empty={{ icon: Users, title: 'Nobody has an account yet' }}
      />
      {open && <open.Dialog user={open.user} onClose={() => setOpen(undefined)} />}
    </>
  );
}
