'use client';

import { Copy, Ellipsis } from 'lucide-react';
import { toast } from 'sonner';
import { IconButton } from './button';
import { copyText } from './clipboard';
import { Menu, MenuItem, type MenuItemProps, MenuSeparator } from './menu';

export interface RowMenuProps {
  id: string;
  /** Tells this row's menu from the others, as in "Actions for acme". */
  name: string;
  actions?: readonly MenuItemProps[];
}

export function RowMenu({ id, name, actions = [] }: RowMenuProps) {
  async function copyId() {
    if (await copyText(id)) toast.success('ID copied');
  }

  return (
    <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
      <MenuItem label="Copy ID" icon={Copy} onSelect={copyId} />
      {actions.length > 0 && <MenuSeparator />}
      {actions.map((action) => (
        <MenuItem key={action.label} {...action} />
      ))}
    </Menu>
  );
}
