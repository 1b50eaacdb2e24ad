'use client';

import { UserDirectory } from '@/components/users/user-directory';

export default function UsersPage() {
  return <UserDirectory />;
}
