import type { Option } from '@/components/ui/controls';
import type { TenantRole } from '@/server/core/access';

export const ROLE_OPTIONS: readonly Option<TenantRole>[] = [
  { value: 'reader', label: 'Reader', hint: 'Searches and browses.' },
  { value: 'writer', label: 'Writer', hint: 'Also pushes, uploads and deletes content.' },
  { value: 'admin', label: 'Admin', hint: 'Also manages members and tokens, and reads the logs.' },
];
