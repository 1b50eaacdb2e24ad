'use client';

import type { ReactNode } from 'react';
import { Button } from './button';
import { Callout } from './callout';
import { CopyButton } from './copy-button';
import { SidePanel } from './side-panel';

interface ShownOncePanelProps {
  title: string;
  description: ReactNode;
  /** What it is, in lower case: "token", "invitation link". */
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
      <div className="flex flex-col gap-3">
        <Callout tone="warning" role="status" title={`Copy this ${noun} now`}>
          It is shown only once. If you lose it, you will need a new one.
        </Callout>
        <code className="select-all break-all rounded-md border bg-canvas px-3 py-2.5 font-mono">
          {secret}
        </code>
        <CopyButton text={secret} label={`Copy ${noun}`} showLabel />
      </div>
      {children}
    </SidePanel>
  );
}
