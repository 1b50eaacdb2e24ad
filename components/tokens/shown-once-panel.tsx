'use client';

import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { ShownOnceSecret } from '@/components/ui/shown-once-secret';
import { SidePanel } from '@/components/ui/side-panel';

interface ShownOncePanelProps {
  title: string;
  description: ReactNode;
  noun: string;
  secret: string;
  onClose: () => void;
  children?: ReactNode;
}

export function ShownOncePanel({ noun, secret, children, ...panel }: ShownOncePanelProps) {
  const done = (
    <Button variant="primary" onClick={panel.onClose}>
      Done
    </Button>
  );
  return (
    <SidePanel {...panel} persistent footer={done}>
      <ShownOnceSecret noun={noun} secret={secret} />
      {children}
    </SidePanel>
  );
}
